package api

import "errors"

// Code says why a command failed, to a client that acts on the reason. The text of an error is only for people.
type Code string

// The codes. Most failures have none, and a daemon of v0.1.0 gives none at all.
const (
	// CodeNoFile is a path that names nothing.
	CodeNoFile Code = "no_file"
	// CodeNotRegular is a path that names a folder, a device or the like, where a file is needed.
	CodeNotRegular Code = "not_regular"
	// CodeNoCommands is a message that is for no agent of yours that has commands.
	CodeNoCommands Code = "no_commands"
)

// Error is a command's failure, with its code if it has one. A handler returns it, perhaps wrapped;
// the daemon puts the code in the Reply; and the client makes an Error of that again.
type Error struct {
	Code Code
	Err  error
}

func (e Error) Error() string { return e.Err.Error() }

func (e Error) Unwrap() error { return e.Err }

// CodeOf returns the code of an error, which is empty if it has none.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[Error](err); ok {
		return coded.Code
	}
	return ""
}
