package listing

import (
	"teamroom/internal/api"
	"teamroom/room"
)

// change is what the pane's keys did to one row.
type change struct {
	key string
	// read is the arrivals of the messages that they marked read.
	read []uint64
	// isDone says that they marked the row done, and undo is what takes that back, if reading was not all of it.
	isDone bool
	undo   room.Action
}

// undoing returns the commands that take the change back.
func (c change) undoing() (actions []room.Action) {
	if c.undo.Command != "" {
		actions = append(actions, c.undo)
	}
	if len(c.read) > 0 {
		actions = append(actions, api.MarkEach.Action(api.MarkEachInput{Unread: true, Messages: api.PackArrivals(c.read)}))
	}
	return actions
}

// history is the changes that can be undone, the last one last.
type history []change

// current returns the change that the keys are making to a row, which begins if they were last at another or are through with it.
func (h *history) current(key string) *change {
	if last := len(*h) - 1; last < 0 || (*h)[last].key != key || (*h)[last].isDone {
		*h = append(*h, change{key: key})
	}
	return &(*h)[len(*h)-1]
}

func (h *history) noteRead(key string, arrivals []uint64) {
	if len(arrivals) > 0 {
		c := h.current(key)
		c.read = append(c.read, arrivals...)
	}
}

func (h *history) noteDone(done row) {
	arrivals, _ := api.UnpackArrivals(done.Reads) // the daemon packed them
	c := h.current(done.key)
	c.read = append(c.read, arrivals...)
	c.isDone = true
	c.undo = done.Undo
}
