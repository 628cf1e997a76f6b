package personal

import (
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Draft is what was typed in a conversation and not sent.
type Draft struct {
	Where talk.Where
	Text  string
}

const drafts store.Table[Draft] = "drafts"

// Drafts returns all drafts.
func Drafts(tx *store.Tx) []Draft { return drafts.All(tx) }

// KeepDraft saves a draft. An empty one is dropped.
func KeepDraft(tx *store.Tx, d Draft) {
	if d.Text == "" {
		drafts.Delete(tx, d.Where.Key())
	} else {
		drafts.Put(tx, d.Where.Key(), d)
	}
}
