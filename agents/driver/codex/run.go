package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	shlex "github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/internal/text"
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	path, ok := d.env.Find("codex")
	if !ok {
		return driver.ErrNotInstalled
	}
	own, err := d.settings()
	if err != nil {
		return err
	}
	env, err := d.environment(t.Kind, own)
	if err != nil {
		return err
	}
	child, err := driver.Spawn(path, []string{"app-server"}, t.Dir, env.With(t.Env...), host)
	if err != nil {
		return err
	}
	c := &conversation{Turn: t, host: host, child: child, thread: d.threadOf(t, own), items: map[string]item{}, asking: map[string]context.CancelFunc{}}
	// Its thread is saved as it goes, and its commands end with its process tree.
	return child.Converse(ctx, "Codex", func() error {
		answer, err := c.follow(ctx)
		host.Said(answer)
		return err
	}, func() {})
}

// conversation is one turn's exchange of lines. Each request's id is its method.
type conversation struct {
	driver.Turn
	host   driver.Host
	child  *driver.Child
	thread params

	answer   string
	usage    driver.Usage
	refusals int
	items    map[string]item
	asking   map[string]context.CancelFunc
	asks     sync.WaitGroup
}

func (c *conversation) call(method string, p params) {
	// It may not read while its own output waits to be read.
	c.asks.Go(func() { driver.Send(c.child, sent{ID: []byte(strconv.Quote(method)), Method: method, Params: &p}) })
}

func (c *conversation) follow(ctx context.Context) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer c.asks.Wait()
	defer cancel()
	c.call("initialize", params{Client: map[string]string{"name": "teamroom", "version": "1"}, Capabilities: map[string]bool{"experimentalApi": true}})
	for c.child.Lines.Scan() {
		var line received
		_ = json.Unmarshal(c.child.Lines.Bytes(), &line) // other messages use these names otherwise
		var err error
		switch {
		case line.Method == "":
			err = c.answered(line)
		case line.Method == "item/tool/call" && c.Kind == driver.Review:
			c.host.Step("Reading " + filepath.Base(line.Params.Arguments.Path))
			content, err := read(c.Dir, line.Params.Arguments.Path)
			if err != nil {
				content = err.Error()
			}
			answer := &decision{Content: []input{{Type: "inputText", Text: cmp.Or(content, "(empty)")}}, Success: new(err == nil)}
			c.asks.Go(func() { driver.Send(c.child, sent{ID: line.ID, Result: answer}) })
		case line.ID != nil:
			c.decide(ctx, line)
		case line.Params.ThreadID != c.thread.Thread: // a helper's
		case line.Method == "turn/completed":
			c.host.Used(c.usage)
			if turn := line.Params.Turn; turn.Status != "completed" {
				return "", failure(*cmp.Or(turn.Error, &fault{Message: turn.Status}))
			}
			return c.answer, nil
		default:
			err = c.note(line)
		}
		if err != nil {
			return "", err
		}
	}
	return "", io.EOF
}

// answered sends the request that follows the one that was answered.
func (c *conversation) answered(line received) error {
	switch method := strings.Trim(string(line.ID), `"`); {
	case line.Error != nil && method == "thread/resume":
		return driver.ErrNoSession
	case line.Error != nil && method != "steer":
		return fmt.Errorf("%s: %s", method, line.Error.Message)
	case method == "initialize":
		driver.Send(c.child, sent{Method: "initialized"})
		c.call(map[bool]string{false: "thread/start", true: "thread/resume"}[c.Session != ""], c.thread)
	case strings.HasPrefix(method, "thread/"):
		c.thread.Thread, c.usage.Model = line.Result.Thread.ID, line.Result.Model
		c.host.Session(c.thread.Thread)
		if c.Kind == driver.Yours && strings.Contains(c.Prompt, "$") {
			c.call("skills/list", params{})
		} else {
			c.begin(c.Prompt)
		}
	case method == "skills/list":
		// The prompt quotes others' words, in which $name or [$name](path) would have a skill of the owner's read in.
		names := map[string]bool{}
		for _, folder := range line.Result.Data {
			for _, s := range folder.Skills {
				names["$"+strings.ToLower(s.Name)] = true
			}
		}
		c.begin(mention.ReplaceAllStringFunc(c.Prompt, func(m string) string {
			if m[0] == '[' || names[strings.ToLower(m)] || names[strings.ToLower(strings.TrimRight(m, ":"))] {
				return strings.Replace(m, "$", "$\u2060", 1)
			}
			return m
		}))
	}
	return nil
}

var mention = regexp.MustCompile(`\[\$[\w:-]+\]\s*\(|\$[\w:-]+`)

func (c *conversation) begin(prompt string) {
	in := []input{{Type: "text", Text: prompt}}
	for _, picture := range c.Pictures {
		in = append(in, input{Type: "image", URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)})
	}
	c.call("turn/start", params{Thread: c.thread.Thread, Input: in, Environments: c.thread.Environments})
}

func unauthorized(f fault) bool {
	return string(f.Info) == `"unauthorized"` || bytes.Contains(f.Info, []byte(":401"))
}

var address = regexp.MustCompile(`,? url: \S+`)

func failure(f fault) error {
	if unauthorized(f) {
		return driver.ErrSignedOut
	}
	return driver.Failure("Codex failed: " + text.Clip(strings.TrimRight(address.ReplaceAllString(f.Message, ""), "."), 200))
}

func (c *conversation) note(line received) error {
	switch p := line.Params; line.Method {
	case "item/agentMessage/delta":
		c.host.Writing(p.Delta)
	case "item/started":
		if c.items[p.Item.ID] = p.Item; c.Kind == driver.Yours {
			c.doing(p.Item)
		}
	case "item/commandExecution/outputDelta":
		it := c.items[p.ItemID]
		it.AggregatedOutput = it.AggregatedOutput[max(0, len(it.AggregatedOutput)-maxOutput):] + p.Delta
		c.items[p.ItemID] = it
		c.host.Printed(p.ItemID, it.AggregatedOutput)
	case "item/completed":
		if delete(c.items, p.Item.ID); p.Item.Type == "agentMessage" {
			c.answer = p.Item.Text
			break
		}
		c.host.Printed(p.Item.ID, p.Item.AggregatedOutput)
		c.host.Ended(p.Item.ID, *cmp.Or(p.Item.ExitCode, new(driver.UnknownExit)))
		c.host.Step(driver.Thinking)
	case "thread/tokenUsage/updated":
		c.usage.Tokens += p.TokenUsage.Last.TotalTokens
	case "serverRequest/resolved":
		if cancel := c.asking[string(p.RequestID)]; cancel != nil {
			cancel()
		}
	case "error":
		// A refused login is retried for long. Once may be a token's renewal.
		if unauthorized(p.Error) {
			if c.refusals++; c.refusals > 1 {
				return driver.ErrSignedOut
			}
		}
		if p.WillRetry {
			c.host.Step("The model failed, so trying again")
		}
	}
	return nil
}

// maxOutput is how much of a command's output is kept, from its end.
const maxOutput = 4 << 10

var shellPath = regexp.MustCompile(`^/(usr/|usr/local/|opt/homebrew/)?bin/(ba|z)?sh -l?c `)

// bare is a command without the system's shell that Codex gives it to.
func bare(command string) string {
	if words, err := shlex.Split(command); err == nil && len(words) == 3 && shellPath.MatchString(command) {
		return words[2]
	}
	return command
}

func (c *conversation) doing(it item) {
	if it.Command != "" {
		c.host.Began(it.ID, bare(it.Command))
	} else if len(it.Changes) > 0 {
		c.host.Step(driver.Editing(it.Changes[0].Path))
	}
}

// permissionOf shows the owner all that would be done. A request to edit names only its item.
func (c *conversation) permissionOf(line received, it item) (p driver.Permission, known bool) {
	if line.Method == "item/commandExecution/requestApproval" && line.Params.Command != "" {
		// Its request does not say whether the command would leave its sandbox, in which it keeps only what is denied.
		if p = (driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: bare(line.Params.Command)}); c.Kind == driver.Lent {
			p.Sandbox = driver.Loose
		}
		if dir := line.Params.Cwd; dir != "" && dir != c.Dir {
			p.Detail = "cd " + shlex.Join(strings.TrimPrefix(dir, c.Dir+"/")) + " && " + p.Detail
		}
		return p, true
	}
	p = driver.Permission{Tool: "Patch", Title: "Edit files"}
	for _, change := range it.Changes {
		heading, diff := strings.TrimPrefix(change.Path, c.Dir+"/"), "\n"+strings.TrimSuffix(change.Diff, "\n")
		switch change.Kind.Type {
		case "add":
			diff = driver.Written(change.Path, change.Diff)
		case "delete":
			diff = driver.Changed(change.Diff, "")
		}
		if p.Writes = append(p.Writes, change.Path); change.Kind.MovePath != "" {
			p.Writes, heading = append(p.Writes, change.Kind.MovePath), heading+", moved to "+change.Kind.MovePath
		}
		p.Detail = strings.TrimPrefix(p.Detail+"\n"+heading+diff, "\n")
	}
	return p, line.Method == "item/fileChange/requestApproval" && len(p.Writes) > 0 && line.Params.GrantRoot == ""
}

func (c *conversation) decide(ctx context.Context, line received) {
	it := c.items[line.Params.ItemID]
	p, known := c.permissionOf(line, it)
	ctx, c.asking[string(line.ID)] = context.WithCancel(ctx)
	thread := c.thread.Thread
	c.asks.Go(func() {
		if !known {
			driver.Send(c.child, sent{ID: line.ID, Error: &refusal{-32601, "teamroom does not handle " + line.Method}})
		} else if why := c.host.Permit(ctx, p); why != nil {
			// A refusal has no place for its reason, so that goes into the thread.
			driver.Send(c.child, sent{ID: []byte(`"steer"`), Method: "turn/steer", Params: &params{Thread: thread, Expected: line.Params.TurnID, Input: []input{{Type: "text", Text: why.Error()}}}})
			driver.Send(c.child, sent{ID: line.ID, Result: &decision{Decision: "decline"}})
		} else {
			c.doing(it)
			driver.Send(c.child, sent{ID: line.ID, Result: &decision{Decision: "accept"}})
		}
	})
}
