// Package sessions is the Claude Code and Codex conversations that a machine's owner
// has by hand. It reads them from the CLIs' own transcripts (transcript.go), puts
// lines into them (deliver.go), and shares them with chosen people (terms.go, share.go, watch.go).
package sessions

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/paths"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// The agents whose conversations are known.
const (
	Claude = "claude"
	Codex  = "codex"
)

const (
	// MaxTurns is how many of a session's last are shown, and maxListed how many sessions of the last listedTime.
	MaxTurns, maxListed = 20, 20
	listedTime          = 24 * time.Hour
	// scanTime is how often the CLIs' folders are looked through.
	scanTime = 3 * time.Second
	// quietTime is how long a transcript is silent before an agent that nothing else tells of counts as gone.
	quietTime = 15 * time.Minute
)

// State is a session's.
type State string

// The states. Away is that of all on a machine that is out of reach.
const (
	Working State = "working"
	Asking  State = "asking"
	Idle    State = "idle"
	Ended   State = "ended"
	Away    State = "away"
)

// Card is all that a list shows of a session.
type Card struct {
	ID     string `cbor:"1,keyasint"`
	Agent  string `cbor:"2,keyasint"`
	Title  string `cbor:"3,keyasint"`
	State  State  `cbor:"4,keyasint"`
	Step   string `cbor:"5,keyasint,omitempty"`
	Branch string `cbor:"6,keyasint,omitempty"`
	// Folder is the last name of Dir.
	Folder string `cbor:"7,keyasint"`
}

// Short is the end of an id, as the start of Codex's is the time.
func Short(id string) string { return id[max(0, len(id)-8):] }

// Session is one on this machine.
type Session struct {
	Card
	Dir     string
	Changed time.Time
	Turns   []Turn
	path    string
}

// Report is what a session's hooks have told.
type Report struct {
	Process proc.Process
	// Tmux and Pane are the variables of those names.
	Tmux, Pane string
	Since      time.Time
	// Asked is when it last asked for a permission.
	Asked time.Time
}

// Local is this machine's sessions.
type Local struct {
	env proc.Env
	// state is teamroom's folder. Conversations in there are its own turns, which are the room's.
	state string

	reading sync.Mutex
	scanned time.Time
	paths   []string
	readers map[string]*reader

	typing  sync.Mutex
	mu      sync.Mutex
	reports map[string]Report
	waiting []*line
}

// NewLocal returns those of an environment's home.
func NewLocal(env proc.Env, state string) *Local {
	l := &Local{env: env, state: state, reports: map[string]Report{}, readers: map[string]*reader{}}
	raw, _ := os.ReadFile(l.reportsFile())
	_ = json.Unmarshal(raw, &l.reports) // else each tells again at its next prompt
	return l
}

func (l *Local) reportsFile() string { return filepath.Join(l.state, "sessions.json") }

func (l *Local) claudeHome() string {
	return cmp.Or(l.env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(l.env.Get("HOME"), ".claude"))
}

// transcripts lists those that changed after a time, the newest first.
func (l *Local) transcripts(after time.Time) (paths []string) {
	changed := map[string]time.Time{}
	codexHome := cmp.Or(l.env.Get("CODEX_HOME"), filepath.Join(l.env.Get("HOME"), ".codex"))
	for folder, pattern := range map[string]string{l.claudeHome(): "projects/*/*-*.jsonl", codexHome: "sessions/*/*/*/rollout-*.jsonl"} {
		found, _ := filepath.Glob(filepath.Join(literal.Replace(folder), pattern))
		for _, path := range found {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.ModTime().After(after) {
				changed[path] = info.ModTime()
			}
		}
	}
	return slices.SortedFunc(maps.Keys(changed), func(a, b string) int { return cmp.Or(changed[b].Compare(changed[a]), cmp.Compare(a, b)) })
}

var literal = strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`)

func (l *Local) reader(path string) *reader {
	const idLength = 36
	name, agent := strings.TrimSuffix(filepath.Base(path), ".jsonl"), Claude
	if strings.HasPrefix(name, "rollout-") {
		agent = Codex
	}
	return &reader{Session: Session{Card: Card{ID: name[max(0, len(name)-idLength):], Agent: agent}, path: path}, home: l.env.Get("HOME")}
}

// byHand reports whether it is a conversation of the owner's own.
func (l *Local) byHand(r *reader) bool {
	return !r.helper && r.Dir != "" && !paths.MayBeWithin(l.state, r.Dir)
}

// All returns the sessions of the last day, the newest first.
func (l *Local) All() []Session { return l.In(func(string) bool { return true }) }

// In is All for the sessions in the folders that covers accepts.
func (l *Local) In(covers func(dir string) bool) (all []Session) {
	l.reading.Lock()
	defer l.reading.Unlock()
	if time.Since(l.scanned) > scanTime {
		l.scanned, l.paths = time.Now(), l.transcripts(time.Now().Add(-listedTime))
	}
	maps.DeleteFunc(l.readers, func(path string, _ *reader) bool { return !slices.Contains(l.paths, path) })
	running := l.running()
	wanted := func(r *reader) bool { return l.byHand(r) && covers(r.Dir) }
	for _, path := range l.paths {
		if len(all) == maxListed {
			break
		}
		r := cmp.Or(l.readers[path], l.reader(path))
		l.readers[path] = r
		// A transcript's folder is known once it has been read.
		if r.Dir != "" && !wanted(r) || r.catchUp(path) != nil || !wanted(r) || len(r.Turns) == 0 {
			continue
		}
		s := r.Session
		s.Turns, s.Title, s.Folder, s.State = slices.Clone(s.Turns), text.Clip(s.Title, maxStep), filepath.Base(s.Dir), l.stateOf(s, running)
		if s.State != Working {
			s.Step = ""
		}
		all = append(all, s)
	}
	return all
}

// running returns the state of each Claude Code that runs, which it keeps in a file. It is nil if none ever has.
func (l *Local) running() (states map[string]State) {
	folder := filepath.Join(l.claudeHome(), "sessions")
	files, err := os.ReadDir(folder)
	if err == nil {
		states = map[string]State{}
	}
	for _, file := range files {
		var own struct {
			PID               int
			SessionID, Status string
		}
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		raw, _ := os.ReadFile(filepath.Join(folder, file.Name()))
		if json.Unmarshal(raw, &own) == nil {
			if _, alive := proc.Of(own.PID); alive {
				states[own.SessionID] = cmp.Or(map[string]State{"idle": Idle, "waiting": Asking}[own.Status], Working)
			}
		}
	}
	return states
}

func (l *Local) stateOf(s Session, running map[string]State) State {
	report, reported := l.report(s.ID)
	switch {
	case s.Agent == Claude && running != nil:
		return cmp.Or(running[s.ID], Ended)
	case reported && !report.Process.Alive() || !reported && time.Since(s.Changed) > quietTime:
		return Ended
	case s.State == Working && report.Asked.After(s.Changed):
		return Asking
	}
	return s.State
}

func (l *Local) report(id string) (Report, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r, ok := l.reports[id]
	return r, ok
}

// ErrNoSession is for an id that is no session's.
var ErrNoSession = errors.New("no coding session has that id; `teamroom sessions` lists them")

// Names reports whether four or more letters are an id's start, or its end, which is what Short shows.
func Names(typed, id string) bool {
	return len(typed) >= 4 && (room.IDBegins(id, typed) || strings.HasSuffix(id, strings.ToLower(typed)))
}

// Find returns the session that some letters name.
func (l *Local) Find(typed string) (Session, error) {
	found := slices.DeleteFunc(l.All(), func(s Session) bool { return !Names(typed, s.ID) })
	return room.OnlyMatch(found, typed, ErrNoSession)
}

// Illustrated returns a session's last turns with their pictures.
func (l *Local) Illustrated(s Session) ([]Turn, error) {
	r := l.reader(s.path)
	r.withPictures = true
	err := r.catchUp(s.path)
	return r.Turns, err
}

// Of returns the session that the nearest of some processes is the agent of. Codex has one process for many.
func (l *Local) Of(lineage []proc.Process) (id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range lineage {
		for other, r := range l.reports {
			if r.Process == p && (id == "" || r.Since.After(l.reports[id].Since)) {
				id = other
			}
		}
		if id != "" {
			break
		}
	}
	return id
}

// Recall gives every turn of the sessions that changed after a time, in the folders that covers accepts, until give returns false.
func (l *Local) Recall(after time.Time, only string, covers func(dir string) bool, give func(Card, Turn) bool) {
	for _, path := range l.transcripts(after) {
		r, goOn := l.reader(path), true
		r.each = func(t Turn) {
			if r.Folder = filepath.Base(r.Dir); goOn && t.Time.After(after) && l.byHand(r) && covers(r.Dir) {
				goOn = give(r.Card, t)
			}
		}
		if only != "" && !Names(only, r.ID) {
			continue
		}
		if file, err := os.Open(path); err == nil {
			if r.read(file, firstWindow); r.Dir == "" || l.byHand(r) && covers(r.Dir) {
				r.read(file, 1<<62)
			}
			r.ask(time.Time{}, "")
			_ = file.Close()
		}
		if !goOn {
			return
		}
	}
}

// Event is what a hook tells.
type Event struct {
	Name, Session string
	Report
}

// Hear takes a hook's event, and returns what the agent is to be told there and then.
func (l *Local) Hear(e Event) (string, error) {
	l.reading.Lock()
	l.scanned = time.Time{}
	l.reading.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.reports[e.Session]
	if e.Since = was.Since; e.Name == "SessionEnd" {
		e.Report = Report{Since: time.Now()}
	} else if e.Process != was.Process || e.Name == "SessionStart" {
		e.Since = time.Now()
	}
	var err error
	if l.reports[e.Session] = e.Report; e.Process != was.Process {
		maps.DeleteFunc(l.reports, func(_ string, r Report) bool { return time.Since(r.Since) > listedTime && !r.Process.Alive() })
		raw, _ := json.Marshal(l.reports) // it has only numbers, texts and times of now
		err = renameio.WriteFile(l.reportsFile(), raw, 0o600)
	}
	switch e.Name {
	case "PermissionRequest":
		e.Asked = time.Now()
		l.reports[e.Session] = e.Report
	case "Stop", "UserPromptSubmit":
		return l.take(func(w *line) bool { return w.session == e.Session && (e.Name == "Stop" || w.patient) }), nil
	}
	return "", err
}
