package personal

import (
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Draft is what was typed in a conversation and not sent.
type Draft struct {
	Where talk.Where
	Text  string
	Files []string
}

var drafts = store.NewTable[Draft]("drafts")

// Drafts returns all drafts.
func Drafts(tx *store.Tx) []Draft { return drafts.All(tx) }

// KeepDraft saves a draft. An empty one is dropped.
func KeepDraft(tx *store.Tx, d Draft) {
	if d.Text == "" && len(d.Files) == 0 {
		drafts.Delete(tx, d.Where.Key())
	} else {
		drafts.Put(tx, d.Where.Key(), d)
	}
}

var open = store.NewTable[talk.Where]("open")

// LastOpen returns the conversation that a TUI last had open.
func LastOpen(tx *store.Tx) talk.Where {
	w, _ := open.Get(tx, []byte("last"))
	return w
}

// KeepOpen records the conversation that is open.
func KeepOpen(tx *store.Tx, w talk.Where) { open.Put(tx, []byte("last"), w) }
