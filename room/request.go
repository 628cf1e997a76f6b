package room

// Request is how an agent is to take a message that names it.
// The zero value asks for a turn of its own, as the agent's owner has set it up.
type Request struct {
	// Steers lets the message go into a turn that is running.
	Steers bool `cbor:"1,keyasint,omitzero"`
	// Answers is the question or the plan that the message replies to. Approves lets that plan go ahead.
	Answers  ID   `cbor:"2,keyasint,omitzero"`
	Approves bool `cbor:"3,keyasint,omitzero"`
	// Plan asks for a plan first.
	Plan bool `cbor:"4,keyasint,omitzero"`
	// Model and Effort are from those that the agent lists.
	Model  string `cbor:"5,keyasint,omitempty"`
	Effort string `cbor:"6,keyasint,omitempty"`
	// Command says that the text is one of the owner's own slash commands or skills, sent on purpose.
	Command bool `cbor:"7,keyasint,omitzero"`
}

// NeedsOwnTurn reports whether the request asks for something that a running turn cannot take up.
func (r Request) NeedsOwnTurn() bool {
	return r.Plan || r.Approves || r.Command || r.Model != "" || r.Effort != ""
}

// Question is what an agent's message waits to be told. The message's text has it in words, and its mentions are whom it asks.
type Question struct {
	// Turn is the request during which it was asked.
	Turn ID `cbor:"1,keyasint"`
	// Options is the labels to choose from, if there are any. Multiple lets several be chosen.
	Options  []string `cbor:"2,keyasint,omitempty"`
	Multiple bool     `cbor:"3,keyasint,omitzero"`
	// Plan says that the message is a plan, which waits to be approved or revised.
	Plan bool `cbor:"4,keyasint,omitzero"`
	// Lent says that anyone who may ask the agent may answer. Otherwise only its owner may.
	Lent bool `cbor:"5,keyasint,omitzero"`
	// Descriptions says more of each option, in their order.
	Descriptions []string `cbor:"6,keyasint,omitempty"`
}
