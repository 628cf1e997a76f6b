// Package driver is what teamroom needs of a coding agent, whichever it is.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
)

// Kind is how much of the owner's machine a turn may have. A driver that
// cannot enforce a kind must refuse it.
type Kind string

// The kinds of turn.
const (
	// Yours has the owner's whole agent, with their settings.
	Yours Kind = "yours"
	// Lent has the worktree only: none of the owner's allow rules,
	// instructions, memory, hooks, servers or environment, and none of the
	// repository's hooks or servers. Every command and edit is asked for.
	Lent Kind = "lent"
	// Review is Lent with no shell and no edits: it only reads the worktree.
	Review Kind = "review"
	// AnswersOnly has no tools, no files and none of the owner's instructions.
	AnswersOnly Kind = "answers only"
)

// What a driver may fail with, besides a Failure.
var (
	ErrNotInstalled = errors.New("not installed")
	ErrSignedOut    = errors.New("signed out")
	ErrNoSession    = errors.New("the conversation to resume is gone")
)

// Failure is a cause that is fit to be told in the room. The text of any other
// error may hold the owner's paths, and stays on their machine.
type Failure string

func (f Failure) Error() string { return string(f) }

// Driver runs one kind of agent.
type Driver interface {
	// Name is what follows the owner's handle: "claude".
	Name() string
	// SignIn is the command by which the owner signs in.
	SignIn() string
	// Interactive is the command by which the owner takes up a conversation
	// of their own, or with none begins one.
	Interactive(session string) []string
	// Check says whether the agent can work. It never signs in.
	Check(ctx context.Context) error
	// Run takes one turn, and gives all of the agent's words to the host. When
	// ctx ends it stops the agent, and it leaves no process behind.
	Run(ctx context.Context, turn Turn, host Host) error
}

// Turn is one request to an agent.
type Turn struct {
	Kind Kind
	// Dir is where it runs, and Project the checkout that this is a worktree of, if any.
	Dir, Project string
	// Session, if set, is a conversation to resume, begun under the same Kind.
	Session string
	// Briefing is teamroom's standing word to the agent. Prompt holds other
	// people's text, and must reach the model as text alone.
	Briefing, Prompt string
	// Instructions, if set, returns the project's instruction files as one text. A driver whose
	// agent will not read them itself uses BriefingWithInstructions.
	Instructions func() string
	// Request is what is asked, without its context. It is empty where the prompt only has an answer given again.
	Request string
	// Pictures are PNGs that go with the prompt.
	Pictures [][]byte
	// Env is added to what the driver gives the agent.
	Env proc.Env
	// Self, if it has a program, gives it teamroom's tools, and in the owner's own turn the pre-edit hook.
	Self Self
	// Sandbox holds every command of a lent turn. Where none can start it is nil, and NoCommands
	// is set unless the owner lets commands run without one. The turn then only edits files in Dir.
	Sandbox    *sandbox.Box
	NoCommands bool
	// Key, if set, is the API key that pays for the turn, in place of the owner's own login.
	Key string
	// Model and Effort are from the driver's list. Left empty they are the owner's defaults, in a resumed conversation too.
	Model, Effort string
	// Attended says that people can steer the turn and answer it. Only then may the agent ask questions or enter plan mode.
	Attended bool
	// Plan starts the turn in plan mode, in which the agent changes no file. Without it, a resumed conversation leaves that mode.
	Plan bool
	// Command, if it has a name, is run as if the owner had typed it in the agent's own screen. It is set only in a
	// turn of the kind Yours. The Prompt is then context, which must still reach the model as text alone.
	Command Invocation
}

// BriefingWithInstructions is the briefing and then the project's instructions. Given as a
// system prompt, they outlast a compaction of the conversation, as the agent's own files do.
func (t Turn) BriefingWithInstructions() string {
	return t.Briefing + t.InstructionSection()
}

// InstructionSection is the project's instructions as a last part of a system prompt, or "".
func (t Turn) InstructionSection() string {
	if t.Instructions == nil {
		return ""
	}
	instructions := t.Instructions()
	if instructions == "" {
		return ""
	}
	return "\n\nThe project's instructions follow. Each file holds for its own folder and those below it.\n\n" + instructions
}

// Host is told how a turn goes, and decides what it may do.
type Host interface {
	// Writer takes what the program says beside its protocol, for the owner's eyes.
	io.Writer
	Dialogue
	Watcher
	// Spawned tells that the agent is at work, and by which process if by any.
	Spawned(proc.Process)
	// Session gives the id by which the conversation can be resumed.
	Session(id string)
	// Step says what the agent is doing, in a few words.
	Step(string)
	// Writing gives the next words of what the agent is saying.
	Writing(string)
	// Said gives a whole passage: what the agent said before a tool call, or at
	// its end. The host makes the answer of these. An empty one is ignored.
	Said(passage string)
	// PostSaid posts the passages so far at once, as they are meant to be read
	// while the agent goes on.
	PostSaid()
	// Note adds a sentence of teamroom's under the answer, for all in the space to read.
	Note(sentence string)
	// AwaitCommands tells that the agent only waits for commands in the background.
	// It returns when ctx ends, or earlier if the turn must end without them.
	AwaitCommands(ctx context.Context)
	// Began tells that a command runs, Printed all that it has printed so far,
	// and Ended its exit code.
	Began(id, command string)
	Printed(id, output string)
	Ended(id string, exit int)
	Used(Usage)
	// Offer adds tools to those of teamroom's server, for this turn. It is called before the agent starts.
	Offer([]Tool)
	// Permit blocks until the owner answers or ctx ends. It returns nil to
	// allow, and otherwise the reason for the agent. Several may be under way.
	Permit(ctx context.Context, p Permission) error
}

// Usage is what a turn took.
type Usage struct {
	// Why is the reason for the model, if the driver picked it.
	Model, Why string
	Tokens     int
	// SessionCost is in dollars, for all turns of the conversation so far. It is 0 if unknown.
	SessionCost float64
}

// Thinking is the Step between tool calls.
const Thinking = "Thinking"

// What stands for an exit code where a command has none.
const (
	// UnknownExit is for a command that the agent gave no code for.
	UnknownExit = -1
	// Killed is for a command that was ended before it had finished.
	Killed = -2
	// NotRun is for a command that was said to begin, and then was not allowed. It is not logged.
	NotRun = -3
)

// Editing is the Step of an edit. It names no folder, as everyone in the space sees it.
func Editing(path string) string { return "Editing " + filepath.Base(path) }

// Sandbox is what holds a command once it is allowed.
type Sandbox int

// The sandboxes.
const (
	NoSandbox Sandbox = iota
	_                 // Standing approvals are stored with these numbers.
	// Tight lets it read only the project and the toolchains, write only in its tree, and connect only where it is allowed to.
	Tight
)

// RunCommand is the Title of a Permission to run a shell command.
const RunCommand = "Run a command"

// Permission is something that an agent asks to do.
type Permission struct {
	Tool string
	// Title is its sort, and Detail all of it.
	Title, Detail string
	// Writes is the files that it would change, if it is an edit.
	Writes []string
	// Free says that such an edit needs nobody's yes within the worktree.
	Free bool
	// Host is set if it is to connect to a host: its name, with no port.
	Host    string
	Sandbox Sandbox
}

// Changed returns the lines of a diff between two texts, each after a line break.
func Changed(from, to string) string {
	_, diff, _ := strings.Cut(udiff.Unified("a", "b", from, to), "\n@@")
	if diff == "" {
		return "\n(no change)"
	}
	return "\n@@" + strings.TrimSuffix(diff, "\n")
}

// Written is Changed for a whole file, which may be there already.
func Written(path, content string) string {
	info, err := os.Stat(path)
	if err != nil {
		return Changed("", content)
	}
	if info.Mode().IsRegular() && info.Size() <= maxShown {
		if old, err := os.ReadFile(path); err == nil {
			return Changed(string(old), content)
		}
	}
	return "\n(in place of all that is there)" + Changed("", content)
}

const maxShown = 1 << 20

// Inside reports whether a file, which need not exist, is in a tree wherever links lead.
func Inside(tree, path string) bool {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return false
	}
	defer root.Close()
	rel, _ := filepath.Rel(tree, path)
	_, err = root.Stat(rel)
	return filepath.IsLocal(rel) && (err == nil || errors.Is(err, fs.ErrNotExist))
}

// CannotHold is the refusal of a kind of turn that an agent cannot be held to.
func CannotHold(agent string, kind Kind) error {
	return Failure(fmt.Sprintf("%s cannot be held to a turn of the kind %q, so only its owner can ask it, in a space that has their folder", agent, kind))
}

// Plain is the part of an environment that any program needs to run and to
// reach its provider, and that says nothing more of the owner.
func Plain(env proc.Env) proc.Env {
	return env.Only("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_CONFIG_HOME",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS")
}
