package sessions

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// The CLIs keep each conversation as lines of JSON, of which only a few sorts matter here.

const (
	// maxRow is the longest line that is read. A longer one is a tool's output.
	maxRow = 16 << 20
	// A transcript's last turns are looked for in its last firstWindow bytes, and then in more, up to maxWindow.
	firstWindow, maxWindow = 1 << 20, 64 << 20

	maxAsk, maxAnswer, maxSteps, maxStep = 2 << 10, 8 << 10, 30, 100
	maxPictures                          = 4
)

// Turn is something that was asked, and what came of it. It has no tool's output and no file's contents.
type Turn struct {
	Time   time.Time `cbor:"1,keyasint"`
	Ask    string    `cbor:"2,keyasint,omitempty"`
	Steps  []string  `cbor:"3,keyasint,omitempty"`
	Answer string    `cbor:"4,keyasint,omitempty"`
	// Pictures is those that went with the ask, where they were read. They are never shared live.
	Pictures [][]byte `cbor:"-"`
}

// row has the fields of both CLIs' lines.
type row struct {
	Type, Subtype, Cwd, GitBranch, CustomTitle, AiTitle string
	Timestamp                                           time.Time
	IsSidechain, IsMeta, IsCompactSummary               bool
	Message                                             struct {
		Content    blocks
		StopReason string `json:"stop_reason"`
	}
	Payload struct {
		Type, Cwd, Name, Role string
		Source                json.RawMessage
		Git                   struct{ Branch string }
		Content               blocks
		Item                  struct {
			Type, Tool string
			Content    blocks
			Command    []string
			Changes    map[string]struct{}
		}
	}
}

type block struct {
	Type, Text, Name string
	URL              string `json:"image_url"`
	Source           struct{ Data string }
	Input            struct {
		Command string
		Path    string `json:"file_path"`
	}
}

// blocks is a list of them, or just a text.
type blocks []block

func (b *blocks) UnmarshalJSON(raw []byte) error {
	if *b = (blocks{{Type: "text"}}); json.Unmarshal(raw, &(*b)[0].Text) != nil {
		*b = nil
		_ = json.Unmarshal(raw, (*[]block)(b)) // each tool's input has fields of its own
	}
	return nil
}

// added is how a text begins that a CLI adds to what a person typed: with a tag that is none of HTML's.
var added = lazyregexp.New(`^</?(\w+[-_][\w-]+|image|skill|[A-Z]{5,})[ >]`)

func (b blocks) words() string {
	var parts []string
	for _, part := range b {
		if words := strings.TrimSpace(part.Text); words != "" && !added.MatchString(words) {
			parts = append(parts, words)
		}
	}
	return strings.Join(parts, "\n")
}

// reader folds a transcript's rows.
type reader struct {
	Session
	// at is where the next whole line begins.
	at int64
	// helper says that it is a conversation of an agent's with another.
	helper       bool
	withPictures bool
	home         string
	// each, if set, is given every turn once it is whole.
	each     func(Turn)
	pictures [][]byte
}

func clip(words string, limit int) string {
	if len(words) > limit {
		return strings.ToValidUTF8(words[:limit], "") + "…"
	}
	return words
}

// short names no folder above the session's, nor the owner's home, and masks secrets.
func (r *reader) short(words string) string {
	words = text.Secrets{}.Mask(words)
	for _, folder := range [][2]string{{r.Dir, "."}, {r.home, "~"}} {
		if len(folder[0]) > 1 && strings.Contains(words, folder[0]) {
			words = regexp.MustCompile(regexp.QuoteMeta(folder[0])+`($|[^\w-])`).ReplaceAllString(words, folder[1]+"$1")
		}
	}
	return words
}

func (r *reader) ask(at time.Time, words string) {
	words = r.short(words)
	if len(r.Turns) > 0 && r.each != nil {
		r.each(r.Turns[len(r.Turns)-1])
	}
	r.Turns = append(r.Turns[max(0, len(r.Turns)-MaxTurns+1):], Turn{Time: at, Ask: clip(words, maxAsk), Pictures: r.pictures})
	r.State, r.Step, r.Title, r.pictures = Working, "Thinking", cmp.Or(r.Title, words), nil
}

func (r *reader) turn() *Turn {
	if len(r.Turns) == 0 {
		r.Turns = []Turn{{}}
	}
	return &r.Turns[len(r.Turns)-1]
}

// contents is where a command may begin to spell out a file or a secret.
var contents = lazyregexp.New(`(?s)(?:\b(echo|printf)\s|\s*["'=<>|\n]).*`)

// step keeps only the plain words that a command begins with.
func (r *reader) step(verb, what string) {
	what = contents.ReplaceAllString(r.short(strings.TrimSpace(what)), "$1 …")
	t := r.turn()
	r.State, r.Step = Working, text.Clip(verb+" "+what, maxStep)
	t.Steps = append(t.Steps[max(0, len(t.Steps)-maxSteps+1):], r.Step)
}

func (r *reader) notePictures(content blocks) {
	r.pictures = nil
	for _, b := range content {
		_, inline, _ := strings.Cut(b.URL, ";base64,")
		if data := cmp.Or(b.Source.Data, inline); data != "" && r.withPictures && len(r.pictures) < maxPictures {
			if picture, err := base64.StdEncoding.DecodeString(data); err == nil {
				r.pictures = append(r.pictures, picture)
			}
		}
	}
}

// fromMark drops what an agent puts before a line that came by its hook.
func fromMark(words string) string {
	_, line, _ := strings.Cut(words, Mark)
	return Mark + line
}

func (r *reader) claude(line row) {
	r.Dir, r.Branch, r.Title = cmp.Or(r.Dir, line.Cwd), cmp.Or(line.GitBranch, r.Branch), cmp.Or(r.short(cmp.Or(line.CustomTitle, line.AiTitle)), r.Title)
	switch words := line.Message.Content.words(); {
	case line.IsSidechain || line.IsCompactSummary:
	case line.Type == "user" && strings.HasPrefix(words, "[Request interrupted"):
		r.State = Idle
	case line.Type == "user" && line.IsMeta && strings.Contains(words, Mark):
		r.ask(line.Timestamp, fromMark(words))
	case line.Type == "user" && !line.IsMeta && words != "":
		r.notePictures(line.Message.Content)
		r.ask(line.Timestamp, words)
	case line.Type == "user" && r.State == Asking:
		r.State = Working
	case line.Type == "assistant":
		if words != "" {
			r.turn().Answer = clip(r.short(words), maxAnswer)
		}
		if r.State = Working; line.Message.StopReason != "tool_use" && line.Message.StopReason != "" {
			r.State = Idle
		}
		for _, b := range line.Message.Content {
			switch b.Name {
			case "":
			case "Bash":
				r.step("Running", b.Input.Command)
			case "Read":
				r.step("Reading", filepath.Base(b.Input.Path))
			case "Edit", "Write":
				r.step("Editing", filepath.Base(b.Input.Path))
			case "AskUserQuestion", "ExitPlanMode":
				r.State = Asking
			default:
				r.step("Using", b.Name)
			}
		}
	}
}

func (r *reader) codex(line row) {
	switch p := line.Payload; cmp.Or(p.Item.Type, p.Type, line.Type) {
	case "session_meta":
		r.Dir, r.Branch, r.helper = p.Cwd, p.Git.Branch, bytes.HasPrefix(p.Source, []byte("{"))
	case "message":
		if words := p.Content[0:min(1, len(p.Content))]; p.Role == "user" && len(words) > 0 && strings.HasPrefix(words[0].Text, "<hook_prompt") && strings.Contains(words[0].Text, Mark) {
			r.ask(line.Timestamp, strings.TrimSuffix(fromMark(words[0].Text), "</hook_prompt>"))
		} else if p.Role == "user" {
			r.notePictures(p.Content)
		}
	case "UserMessage":
		r.ask(line.Timestamp, p.Item.Content.words())
	case "AgentMessage":
		r.turn().Answer = clip(r.short(p.Item.Content.words()), maxAnswer)
	case "CommandExecution":
		r.step("Running", strings.Join(p.Item.Command[max(0, len(p.Item.Command)-1):], ""))
	case "FileChange":
		for _, path := range slices.Sorted(maps.Keys(p.Item.Changes)) {
			r.step("Editing", filepath.Base(path))
		}
	case "McpToolCall":
		r.step("Using", p.Item.Tool)
	case "function_call", "custom_tool_call":
		if r.State, r.Step = Working, "Using "+text.Clip(p.Name, maxStep); p.Name == "request_user_input" {
			r.State = Asking
		}
	case "task_started", "function_call_output", "custom_tool_call_output":
		r.State = Working
	case "task_complete", "turn_aborted":
		r.State = Idle
	}
}

// read folds the whole lines from where it is up to an offset. One that is half written is left for later.
func (r *reader) read(file *os.File, until int64) {
	lines := bufio.NewReaderSize(io.NewSectionReader(file, r.at, until-r.at), 64<<10)
	var line []byte
	for length := 0; ; {
		part, err := lines.ReadSlice('\n')
		if length += len(part); length <= maxRow {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return
		}
		var parsed row
		if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &parsed)); !broken && r.Agent == Claude {
			r.claude(parsed)
		} else if !broken {
			r.codex(parsed)
		}
		r.at, length, line = r.at+int64(length), 0, line[:0]
	}
}

// catchUp reads what has been added to the transcript, or of one that it has not read just its start and its last turns.
func (r *reader) catchUp(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	size := info.Size()
	if r.at > size {
		*r = reader{Session: Session{Card: Card{ID: r.ID, Agent: r.Agent}}, withPictures: r.withPictures, home: r.home}
	}
	if r.Changed = info.ModTime(); r.at == 0 {
		r.read(file, min(size, firstWindow))
	}
	for head, window := *r, int64(firstWindow); size-head.at > window; window *= 4 {
		*r = head
		// That is within a line, which is passed over as broken.
		if r.at = size - window; window < maxWindow {
			r.Turns = nil
		}
		if r.read(file, size); len(r.Turns) == MaxTurns && r.Turns[0].Ask != "" || window >= maxWindow {
			return nil
		}
		*r = head
	}
	r.read(file, size)
	return nil
}
