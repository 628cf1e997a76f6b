package api

import (
	"fmt"

	"teamroom/internal/base/text"
)

// The commands that look after this machine.
var (
	Doctor = Command[DoctorInput, Finding]{Spec{
		Name: "doctor", Slash: "doctor", Help: "Check your setup and connections, and suggest fixes",
		Example: "teamroom doctor\nteamroom doctor --try > report.txt", Always: true, Environ: true,
		Slow: true,
	}}
	Verify = Command[VerifyInput, Verified]{Spec{
		Name: "verify", Slash: "verify", Help: "Check this machine's copy of the history for damage",
		Example: "teamroom verify", Always: true,
		Slow: true,
	}}
	Vacuum = Command[None, None]{Spec{
		Name: "vacuum", Slash: "vacuum", Help: "Compact the database and erase deleted text from the disk",
		Example: "teamroom vacuum",
		Slow:    true,
	}}
	Backup = Command[FileInput, None]{Spec{
		Name: "backup", AtMachine: true, Slash: "backup", Help: "Back up every team's history and this machine's keys to a file",
		Example: "teamroom backup ~/teamroom.zip", Always: true,
		Slow: true,
	}}
	Restore = Command[FileInput, Restored]{Spec{
		Name: "restore", AtMachine: true, Slash: "restore", Help: "Restore missing history and keys from a backup",
		Example: "teamroom restore ~/teamroom.zip", Always: true,
		Slow: true,
	}}
)

// DoctorInput chooses between the checks and the trials.
type DoctorInput struct {
	Try bool `flag:"try" help:"instead, try the notification, clipboard, microphone, sandbox and agents for real, and print a report with no secrets; each agent takes one small turn"`
}

// FileInput names a file.
type FileInput struct {
	File string `arg:"FILE" of:"file"`
}

// VerifyInput says what to do about damage.
type VerifyInput struct {
	Repair     bool `flag:"repair" help:"if the database is damaged, set it aside and rebuild it"`
	AcceptLoss bool `flag:"accept-loss" help:"repair, and stop reporting damaged files that cannot be recovered"`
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
