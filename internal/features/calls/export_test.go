package calls

import (
	"testing"

	"teamroom/calls/speech"
)

// InvitationCard lets a test make the card of a teammate's call, which a machine on no tailnet never finds going on.
var InvitationCard = invitationCard

// UseCatalogue has the machines of a test fetch other models than whisper.cpp's, whose checksums no test's file can have.
func UseCatalogue(t *testing.T, models speech.Catalogue) {
	before := catalogue
	catalogue = models
	t.Cleanup(func() { catalogue = before })
}
