package api

import (
	"fmt"

	"teamroom/internal/base/text"
)

// The commands that look after this machine.
var (
	Doctor = Command[None, Finding]{Spec{
		Name: "doctor", Slash: "doctor", Help: "Check this machine and its way to the others, and name each fix",
		Example: "teamroom doctor", Always: true,
		Slow: true,
	}}
	Verify = Command[VerifyInput, Verified]{Spec{
		Name: "verify", Slash: "verify", Help: "Check the store, its signatures and its views",
		Example: "teamroom verify", Always: true,
		Slow: true,
	}}
	Vacuum = Command[None, None]{Spec{
		Name: "vacuum", Slash: "vacuum", Help: "Compact the store now, which takes deleted text off the disk",
		Example: "teamroom vacuum",
		Slow:    true,
	}}
	Backup = Command[FileInput, None]{Spec{
		Name: "backup", AtMachine: true, Slash: "backup", Help: "Write every team's history and this machine's keys to a file",
		Example: "teamroom backup ~/teamroom.zip", Always: true,
		Slow: true,
	}}
	Restore = Command[FileInput, Restored]{Spec{
		Name: "restore", AtMachine: true, Slash: "restore", Help: "Bring in what a backup has and this machine lacks",
		Example: "teamroom restore ~/teamroom.zip", Always: true,
		Slow: true,
	}}
)

// FileInput names a file.
type FileInput struct {
	File string `arg:"FILE" of:"file"`
}

// VerifyInput says what to do about damage.
type VerifyInput struct {
	Repair     bool `flag:"repair" help:"if it is damaged, set it aside and refill it"`
	AcceptLoss bool `flag:"accept-loss" help:"repair, and stop reporting damaged files of which no good copy can be fetched"`
}

// Verified is a sound store.
type Verified struct {
	Team   string `json:"team"`
	Events int    `json:"events"`
}

func (v Verified) String() string {
	return fmt.Sprintf("%s is sound: %s, with their signatures, indexes and views.", v.Team, text.Count(v.Events, "event", "events"))
}

// Restored is a team that a backup had.
type Restored struct {
	Team  string `json:"team"`
	Added int    `json:"added"`
	// Access names the kinds of access that came back, such as webhooks.
	Access []string `json:"access,omitempty"`
}

func (r Restored) String() string {
	return fmt.Sprintf("%s: %s restored.", r.Team, text.Count(r.Added, "event", "events"))
}

// Finding is the result of one check: the cause and the fix, if it did not pass.
type Finding struct {
	Level Level  `json:"level"`
	Check string `json:"check"`
	Text  string `json:"text"`
}

// Level is how bad a finding is.
type Level string

// The levels. A fault keeps something from working now.
const (
	Fine    Level = "ok"
	Warning Level = "warn"
	Fault   Level = "fail"
)

func (f Finding) String() string {
	return fmt.Sprintf("%-4s  %s: %s", f.Level, f.Check, text.Line(f.Text))
}
