package ledger

import (
	"cmp"
	"errors"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Level is how widely a contract holds.
type Level string

// The levels, the narrowest first.
const (
	ForWork  Level = "work"
	ForSpace Level = "space"
	ForTeam  Level = "team"
)

// Ratification asks to fix the contract of a level, from within a space.
type Ratification struct {
	Level Level
	Space room.SpaceID
	// Contract is empty to take the one that the work's plan proposes.
	Contract string
	// FindWork returns the piece of work that is meant. It is called only if one is needed.
	FindWork func() (Work, error)
}

// Ratified is what came of a Ratification.
type Ratified struct {
	// Name is what the contract is for, as in "this work".
	Name string
	// Unchanged says that the level had that very contract, so that nothing was written. Replaced says that it had another.
	Unchanged, Replaced bool
}

// Write fixes the contract, and says so in the work's thread or in the space, once for a key.
func (r Ratification) Write(tx *store.Tx, once string) (Ratified, error) {
	var work Work
	if r.Level == ForWork || r.Contract == "" {
		var err error
		work, err = r.FindWork()
		if err != nil {
			return Ratified{}, err
		}
	}
	words := cmp.Or(r.Contract, work.Contract)
	if words == "" {
		return Ratified{}, errors.New("no contract is proposed; give one with --contract FILE")
	}

	noticeIn := room.Header{Stream: room.TalkIn(r.Space)}
	level := noticeIn
	name := spaces.Label(tx, r.Space)
	switch r.Level {
	case ForWork:
		noticeIn = work.Header
		level = work.Header
		name = "this work"
	case ForTeam:
		level = room.Header{Stream: room.TeamStream()}
		name = "the whole team"
	}

	before := Contract(tx, level)
	if before == words {
		return Ratified{Name: name, Unchanged: true}, nil
	}
	if r.Level == ForTeam && tx.Me().Role == rules.Guest {
		return Ratified{}, errors.New("a guest cannot ratify for the team")
	}
	notice := room.Message{Text: "Ratified a contract for " + name + ". `/brief` shows it."}
	err := writeWithNotice(tx, noticeIn, notice, ratified.Draft(level, contract{words}), once)
	return Ratified{Name: name, Replaced: before != ""}, err
}
