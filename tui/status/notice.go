// Package status is the foot of the screen. Any component may put a line in the
// Notice. The Footer draws that, the bars that components add, and the hints for keys.
package status

import (
	"errors"

	"teamroom/internal/api"
)

// Notice is the last thing that the person was told. It stays until the next key or click.
type Notice struct {
	text string
	// failure is set if the text is that of an error.
	failure error
}

// Show replaces the notice with a text.
func (n *Notice) Show(text string) { *n = Notice{text: text} }

// Fail replaces the notice with an error. A nil error leaves it as it is.
func (n *Notice) Fail(err error) {
	if err != nil {
		*n = Notice{text: err.Error(), failure: err}
	}
}

// Clear removes the notice.
func (n *Notice) Clear() { *n = Notice{} }

// Shown reports whether there is a notice.
func (n *Notice) Shown() bool { return n.text != "" }

// DaemonAnswered takes back a notice that says that the daemon does not answer.
func (n *Notice) DaemonAnswered() {
	switch {
	case errors.Is(n.failure, api.ErrOutcomeUnknown):
		n.Fail(api.ErrOutcomeUnknown)
	case errors.Is(n.failure, api.ErrNoAnswer), errors.Is(n.failure, api.ErrStopped):
		n.Clear()
	}
}
