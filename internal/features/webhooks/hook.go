// Package webhooks takes posts from CI and scripts, in the forms and with the answers of Slack's incoming webhooks.
//
// A hook belongs to one team and posts in one space, as an agent of its owner's does and under the same rules. One
// Server takes the posts for all the machine's teams, on a port that is open only while there is a hook.
package webhooks

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"time"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const idLength = 8

// Hook is a way to post in one space, under one name. It is kept on its owner's machine alone.
type Hook struct {
	ID, Name string
	Space    room.SpaceID
	// Sum is the hash of its secret.
	Sum  [32]byte
	Made time.Time
	// Wakes says that an agent which it names is asked.
	Wakes bool
}

// hooks holds a team's, by name.
var hooks = store.NewTable[Hook]("hooks")

// exists reports whether a team has a hook with a name.
func exists(tx *store.Tx, name string) bool {
	_, found := hooks.Get(tx, []byte(name))
	return found
}

// renew gives the hook a new secret, and returns the path that has it.
func (h *Hook) renew(now time.Time) (path string) {
	if h.ID == "" {
		h.ID = rand.Text()[:idLength]
	}
	secret := rand.Text()
	h.Sum = sha256.Sum256([]byte(secret))
	h.Made = now
	return "/hooks/" + h.ID + "/" + secret
}

func (h *Hook) hasSecret(secret string) bool {
	sum := sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(sum[:], h.Sum[:]) == 1
}

// Team is what a hook needs of its team to post there.
type Team struct {
	Store  *store.Store
	Agents *agents.Agents
}

func (t Team) post(hook Hook, text string) error {
	return t.Store.Update(func(tx *store.Tx) error {
		if err := checkMayPost(tx, hook); err != nil {
			return err
		}
		message, err := t.Agents.Post(tx, hook.Name, talk.Where{Space: hook.Space}, text, "")
		if errors.Is(err, agents.ErrRate) {
			return errFlood
		}
		if err == nil && hook.Wakes {
			t.Agents.AskNamedAgent(tx, message)
		}
		return err
	})
}

func checkMayPost(tx *store.Tx, hook Hook) error {
	space := tx.Rules().Space(hook.Space)
	switch {
	case space.Closed || !tx.Rules().Serves(tx.Device(), room.TalkIn(hook.Space)):
		return errNoSpace
	case space.Archived:
		return errArchived
	case spaces.Judge(tx, talk.Where{Space: hook.Space}, hook.Name) != rules.Counts:
		return errProhibited
	}
	return nil
}
