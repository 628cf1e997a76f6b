package keymap

// typedNames is what is typed, before Enter, to reach the palette's row of each action that a hint names.
var typedNames = map[Action]string{
	Answer:     "/answer",
	Jump:       "/jump",
	Browse:     "/select",
	NextUnread: "/next unread",
	Newest:     "/newest",
	Diff:       "/diff",
	Broadcast:  "/also",
	Close:      "/close",
}

// PhoneHint is Hint for a keyboard that has only letters, / and Enter.
func (m Map) PhoneHint(action Action) string {
	if typed, has := typedNames[action]; has {
		return typed
	}
	return m.Hint(action)
}
