package room

import "github.com/fxamacker/cbor/v2"

// Kind names what an event means. Unknown kinds are kept and passed on.
type Kind string

// KindOf ties a kind to the type of its body. A feature declares its kinds as
// constants of this type, in its own package.
type KindOf[Body any] Kind

// Kind is the name in the header.
func (k KindOf[Body]) Kind() Kind { return Kind(k) }

// Draft is an event before it is signed.
type Draft struct {
	Header
	// Key, if set, makes a second write with the same key add nothing. It
	// stays on this machine.
	Key string
	// Insist has the event written even if it is held back from the others.
	Insist bool

	body []byte
	err  error
}

// Draft begins an event of this kind. Of the header, the caller sets the
// stream and, where they apply, the agent, thread and target.
func (k KindOf[Body]) Draft(h Header, body Body) Draft {
	h.Kind = k.Kind()
	raw, err := cbor.Marshal(body)
	return Draft{Header: h, body: raw, err: err}
}

// Keyed returns the draft with its Key set.
func (d Draft) Keyed(key string) Draft {
	d.Key = key
	return d
}

// Read returns the body of e, if e is of this kind and its body is readable.
func (k KindOf[Body]) Read(e Event) (Body, bool) {
	var body, none Body
	if e.Kind != k.Kind() || e.Erased() || cbor.Unmarshal(e.Body[saltSize:], &body) != nil {
		return none, false
	}
	return body, true
}
