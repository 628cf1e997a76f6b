package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/kballard/go-shellquote"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// startTime is how long an MCP server has to list its tools.
const startTime = 30 * time.Second

// Servers is mcp.yaml.
type Servers map[string]Server

// Server is an MCP server: a command, an address, or that of its name in another agent's settings.
type Server struct {
	Command string            `yaml:"command,omitempty"`
	Args    []string          `yaml:"args,flow,omitempty"`
	Env     map[string]string `yaml:"env,omitempty"`
	URL     string            `yaml:"url,omitempty"`
	Headers map[string]string `yaml:"headers,omitempty" toml:"http_headers"`
	// From is claude or codex. The rest is read there at each use, so that no key is copied.
	From string `yaml:"from,omitempty" json:"-" toml:"-"`
	Off  bool   `yaml:"off,omitempty" json:"-" toml:"-"`

	// These are only in other agents' settings.
	Enabled   *bool    `yaml:"-"`
	Transport string   `yaml:"-" json:"type"`
	Bearer    string   `yaml:"-" toml:"bearer_token_env_var"`
	Passed    []string `yaml:"-" toml:"env_vars"`
}

// String says what it runs or reaches.
func (s Server) String() string {
	if s.From != "" {
		return "as in " + s.From + "'s settings"
	}
	return cmp.Or(s.URL, shellquote.Join(append([]string{s.Command}, s.Args...)...))
}

// password is one in an address, or the value of a name that says it is one.
var password = lazyregexp.New(`://[^/\s:]*:[^/\s@]+@|(?i:password|passwd|secret|token|api.?key)[:=][^\s\]]`)

// Validate implements settings.Content.
func (all Servers) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		s := all[name]
		_, err := room.ParseName(name)
		switch given := slices.DeleteFunc([]string{s.Command, s.URL, s.From}, func(v string) bool { return v == "" }); {
		case name == driver.ServerName:
			err = errors.New("that is teamroom's own")
		case len(given) != 1 || s.From != "" && s.From != "claude" && s.From != "codex":
			err = errors.New("give it one of command, url, or from, which is claude or codex")
		case text.LooksLikeKey(fmt.Sprint(s.Args, s.Env, s.Headers)) || password.MatchString(reference.ReplaceAllString(fmt.Sprint(s.Args, s.Env, s.Headers), " ")):
			err = errors.New("no key goes in this file; write ${VARIABLE} in its place")
		case s.URL != "" && len(s.Env) > 0:
			err = errors.New("an address takes headers, and no env; write them in mcp.yaml")
		case s.URL != "":
			err = cmp.Or(err, validateURL(s.URL))
		}
		if err != nil {
			return fmt.Errorf("the server %.40s: %w", name, err)
		}
	}
	return nil
}

// Put adds a server, or replaces one.
func (all *Servers) Put(name string, s Server) {
	if *all == nil {
		*all = Servers{}
	}
	(*all)[name] = s
}

// ServersOf returns those in the owner's own settings of claude or codex, by names that are fit for mcp.yaml.
func ServersOf(env proc.Env, agent string) (Servers, error) {
	var own struct {
		Servers  Servers `json:"mcpServers" toml:"mcp_servers"`
		Projects map[string]struct {
			Servers Servers `json:"mcpServers" toml:"-"`
		}
	}
	path := filepath.Join(cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), env.Get("HOME")), ".claude.json")
	if agent == "codex" {
		path = filepath.Join(cmp.Or(env.Get("CODEX_HOME"), env.Get("HOME")+"/.codex"), "config.toml")
	}
	content, err := text.ReadFile(os.OpenFile, path, 64<<10)
	if err == nil && agent == "codex" {
		err = text.CheckTOML(content)
	}
	if err == nil && agent == "codex" {
		_, err = toml.Decode(content, &own)
	} else if err == nil {
		err = json.Unmarshal([]byte(content), &own)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	all := Servers{}
	for _, project := range append(slices.Sorted(maps.Keys(own.Projects)), "") {
		servers := own.Projects[project].Servers
		if project == "" {
			servers = own.Servers
		}
		for name, s := range servers {
			all[cmp.Or(room.Slug(name), "unnamed")] = s
		}
	}
	delete(all, driver.ServerName)
	return all, nil
}

// headers adds a server's own to each request.
type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

var reference = lazyregexp.New(`\$\{(\w+)(?::-([^}]*))?\}`)

func (r *run) transport(name string, s Server) (mcp.Transport, error) {
	owners := r.Driver.Env
	if s.From != "" {
		theirs, err := ServersOf(owners, s.From)
		if s = theirs[name]; s.Command+s.URL == "" {
			return nil, cmp.Or(err, errors.New("it is no longer in the settings that it was imported from"))
		}
	}
	expand := func(value string) string {
		return reference.ReplaceAllStringFunc(value, func(found string) string {
			m := reference.FindStringSubmatch(found)
			return cmp.Or(owners.Get(m[1]), m[2])
		})
	}
	if s.URL != "" {
		h := headers{}
		for header, value := range s.Headers {
			h[header] = expand(value)
		}
		if s.Bearer != "" {
			h["Authorization"] = "Bearer " + owners.Get(s.Bearer)
		}
		web := &http.Client{Transport: h, CheckRedirect: client.CheckRedirect}
		if s.Transport == "sse" {
			return &mcp.SSEClientTransport{Endpoint: expand(s.URL), HTTPClient: web}, nil
		}
		return &mcp.StreamableClientTransport{Endpoint: expand(s.URL), HTTPClient: web, DisableStandaloneSSE: true}, nil
	}
	program, found := owners.Find(expand(s.Command))
	if !found {
		return nil, fmt.Errorf("%s is not on the daemon's PATH", s.Command)
	}
	// Not in the worktree, where a launcher such as npx would take the tree's own code.
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env = owners.Get("HOME"), driver.Plain(owners).With(owners.Only(s.Passed...)...).With(r.Turn.Env.Only(proc.TurnVariable)...)
	for _, arg := range s.Args {
		cmd.Args = append(cmd.Args, expand(arg))
	}
	for variable, value := range s.Env {
		cmd.Env = append(cmd.Env, variable+"="+expand(value))
	}
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}, nil
}

// connect offers teamroom's tools, and in the owner's own turn those of their servers.
func (r *run) connect(ctx context.Context) (hangUp func()) {
	all := Servers{}
	if r.Kind == driver.Yours {
		maps.Copy(all, r.Servers)
	}
	if own := r.Self.Server(); own.Command != "" {
		all[driver.ServerName] = Server{Command: own.Command, Args: own.Args, Env: own.Env}
	}
	var hangUps []func()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].Off {
			continue
		}
		life, end := context.WithCancel(ctx)
		slow := time.AfterFunc(startTime, end)
		session, err := r.open(life, name, all[name])
		if slow.Stop(); err != nil {
			fmt.Fprintf(r.host, "The MCP server %s did not start: %v\n", name, err)
			r.Briefing += fmt.Sprintf(" The MCP server %s did not start, so say so if you need its tools.", name)
		}
		hangUps = append(hangUps, func() {
			if session != nil {
				_ = session.Close()
			}
			end()
		})
	}
	return func() {
		for _, hangUp := range hangUps {
			hangUp()
		}
	}
}

var notInName = lazyregexp.New(`[^A-Za-z0-9_-]`)

func (r *run) open(ctx context.Context, name string, s Server) (*mcp.ClientSession, error) {
	transport, err := r.transport(name, s)
	if err != nil {
		return nil, err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "teamroom"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			return session, err
		}
		schema, _ := json.Marshal(t.InputSchema) // it was read from JSON
		// The daemon itself asks the owner where one of teamroom's needs that.
		unasked := name == driver.ServerName || t.Annotations != nil && t.Annotations.ReadOnlyHint
		if r.Plan && !unasked {
			continue // it may change files
		}
		offered := driver.Tool{Name: text.Head(notInName.ReplaceAllString(name+"_"+t.Name, "_"), 64), Description: t.Description, Schema: schema}
		offered.Run = func(ctx context.Context, arguments []byte) (string, error) {
			if !unasked {
				if err := r.host.Permit(ctx, driver.Permission{Tool: name + "'s " + t.Name, Title: "Use " + name + "'s tool " + t.Name, Detail: driver.Arguments(arguments)}); err != nil {
					return "", err
				}
			}
			r.host.Step("Using " + t.Name)
			ctx, cancel := context.WithTimeout(ctx, driver.ToolTime*time.Second)
			defer cancel()
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: t.Name, Arguments: json.RawMessage(arguments)})
			words := ""
			if err == nil {
				words, err = r.resultText(result)
			}
			r.logTool(name+" "+t.Name, err)
			return words, err
		}
		r.offer(offered)
	}
	return session, nil
}
