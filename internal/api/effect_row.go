package api

// WithEffect returns the command with a rule for what a client does with each of its rows.
func (c Command[In, Out]) WithEffect(effect func(Out) Effect) Command[In, Out] {
	c.rowEffect = effect
	return c
}

// effectful is a type of row that has the same effect whichever command gives it.
type effectful interface {
	effect() Effect
}

// effectOfRow goes by the command's own rule, else by the type of the row.
func (c Command[In, Out]) effectOfRow(row Out) Effect {
	if effect, ok := c.rowEffect.(func(Out) Effect); ok {
		return effect(row)
	}
	if row, ok := any(row).(effectful); ok {
		return row.effect()
	}
	return OutputEffect{}
}

func (l Launch) effect() Effect      { return LaunchEffect{Launch: l} }
func (Sent) effect() Effect          { return SentEffect{} }
func (o Output) effect() Effect      { return OutputEffect{Title: o.Title} }
func (p LinkPreview) effect() Effect { return OutputEffect{Title: p.Title} }
func (g TeamGoal) effect() Effect    { return OutputEffect{Title: g.Title} }
func (s Script) effect() Effect      { return OutputEffect{Title: s.Title} }
func (s Session) effect() Effect     { return OutputEffect{Title: s.Title} }

// The rules that several commands give to WithEffect.

func openSpace(space Space) Effect    { return GoEffect{Place: Place{Space: space.ID}} }
func openCurrentTeam(Identity) Effect { return TeamEffect{} }
func openCall(call Call) Effect       { return CallEffect{Call: call} }
func offerToCopy[Out any](Out) Effect { return OutputEffect{ToCopy: true} }
