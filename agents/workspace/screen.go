package workspace

import (
	"context"
	"errors"

	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// The owner can open an agent's own screen on a thread's conversation. That and a turn keep out of each other's way, as both
// would write to the conversation and to the tree. The record has the screen's process, so the screen is open for just as
// long as that lives, whether it is closed or crashes, and whatever becomes of the daemon meanwhile.

// ErrScreenOpen is the refusal of a second screen on one conversation.
var ErrScreenOpen = errors.New("the agent's CLI is already open on that thread; go there, or close it first")

func (r Record) screenIsOpen() bool { return r.Screen != proc.Process{} && r.Screen.Alive() }

// ScreenIsOpen reports whether the owner has the agent's own screen open in a workspace. No turn may start there then.
func ScreenIsOpen(tx *store.Tx, spec Spec) bool {
	record, _ := records.Get(tx, []byte(spec.key()))
	return record.screenIsOpen()
}

// ReserveForScreen keeps turns away from the work until a process has ended. With the zero process it only says whether it could.
// It fails with ErrAtWork during a turn, and with ErrScreenOpen if another screen has the work.
func (w Work) ReserveForScreen(ctx context.Context, screen proc.Process) error {
	release, err := w.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	stored := w.workspace.stored
	return stored.store.Update(func(tx *store.Tx) error {
		record := stored.read(tx)
		if record.screenIsOpen() {
			return ErrScreenOpen
		}
		record.Screen = screen
		records.Put(tx, stored.key, record)
		return nil
	})
}
