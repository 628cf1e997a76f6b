package api

import "time"

// The commands that let a person's lent turns go without cards.
var (
	Trust = Command[TrustInput, Trusted]{Spec{
		Name: "trust", Slash: "trust", Help: "Let someone's requests run in the sandbox without asking, or list whom you trust",
		Example: "teamroom trust sam --space weather --for 8h\nteamroom trust", Table: true,
	}}
	Untrust = Command[UntrustInput, None]{Spec{
		Name: "untrust", Slash: "untrust", Help: "Stop trusting someone in a space, and revoke their tasks' approvals",
		Example: "teamroom untrust sam --space weather",
	}}
)

// TrustInput is a person to trust in a space. With none, the command lists.
type TrustInput struct {
	InSpace
	Person string `arg:"[PERSON]" of:"person"`
	For    string `flag:"for" value:"DURATION" help:"trust them only for this DURATION, such as 8h"`
}

// UntrustInput is a person who is no longer trusted in a space.
type UntrustInput struct {
	InSpace
	Person string `arg:"PERSON" of:"person"`
}

// Trusted is a person whose turns in a space need no card inside the sandbox.
type Trusted struct {
	Person string `json:"person"`
	Space  string `json:"space"`
	// Until is left out if the trust holds until it is ended.
	Until time.Time `json:"until,omitzero"`
}

// Term says how long the trust holds.
func (t Trusted) Term() string {
	if t.Until.IsZero() {
		return "until you end it"
	}
	return "until " + t.Until.Local().Format("2 Jan 15:04")
}

func (t Trusted) String() string { return columns(t.Person, Label(t.Space), t.Term()) }
