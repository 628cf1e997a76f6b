package huddle

import (
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// AddressHook is Address as a send hook.
func AddressHook(tx *store.Tx, out *compose.Outgoing) error {
	return Address(tx, out.Where.Space, &out.Message)
}

// TermsHook is the send hook that gives a new huddle its space's terms. Whoever generates a message agrees its terms itself.
func TermsHook(tx *store.Tx, out *compose.Outgoing) error {
	if !out.Generated {
		out.AfterWrite(func(message room.Event) error { return Agree(tx, message, Terms{}) })
	}
	return nil
}
