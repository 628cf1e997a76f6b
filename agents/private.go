package agents

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// errOnlyAnswers refuses whatever an agent asks for in a private turn.
var errOnlyAnswers = errors.New("this turn only answers, and nobody can be asked")

// AskPrivately takes an answers-only turn for the owner, outside any room: it writes no event, sends no note and is in no queue, so
// no other machine can learn of it. It needs no slot, as the owner is waiting. It returns the agent's last passage.
func (m *Machine) AskPrivately(ctx context.Context, engine driver.Driver, briefing, request, prompt string) (string, error) {
	// Conversations within teamroom's folder are not listed as coding sessions, and so are never shared.
	dir := filepath.Join(m.Lender.State, "empty")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// The daemon refuses a process with the token of a turn that it does not know.
	token := proc.TurnVariable + "=" + rand.Text()
	defer func() { proc.Kill(proc.Marked(token)...) }()

	host := &privateHost{}
	turn := driver.Turn{Kind: driver.AnswersOnly, Dir: dir, Briefing: briefing, Request: request, Prompt: prompt, Env: proc.Env{token}}
	if err := engine.Run(ctx, turn, host); err != nil {
		return "", err
	}
	return host.lastPassage(), nil
}

// privateHost is the driver.Host of a private turn. It keeps the last passage, allows nothing, and lets all else go unseen.
type privateHost struct {
	driver.Unwatched

	mu      sync.Mutex
	passage string
}

func (h *privateHost) lastPassage() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.passage
}

func (h *privateHost) Said(passage string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if strings.TrimSpace(passage) != "" {
		h.passage = strings.ToValidUTF8(passage, "�")
	}
}

func (*privateHost) Permit(context.Context, driver.Permission) error { return errOnlyAnswers }

func (*privateHost) Ask(context.Context, []driver.Question) ([]driver.Answer, error) {
	return nil, errOnlyAnswers
}

func (*privateHost) Replies() <-chan driver.Reply  { return nil }
func (*privateHost) Taken(string)                  {}
func (*privateHost) Planning()                     {}
func (*privateHost) Planned(string)                {}
func (*privateHost) Did(driver.Action)             {}
func (*privateHost) ToDo([]driver.ToDoItem)        {}
func (*privateHost) ContextUsed(int, int)          {}
func (*privateHost) Limits([]driver.Limit)         {}
func (*privateHost) Session(string)                {}
func (*privateHost) Step(string)                   {}
func (*privateHost) Writing(string)                {}
func (*privateHost) PostSaid()                     {}
func (*privateHost) Note(string)                   {}
func (*privateHost) AwaitCommands(context.Context) {}
func (*privateHost) Began(string, string)          {}
func (*privateHost) Printed(string, string)        {}
func (*privateHost) Ended(string, int)             {}
func (*privateHost) Used(driver.Usage)             {}
func (*privateHost) Offer([]driver.Tool)           {}
