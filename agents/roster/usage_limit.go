package roster

import (
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// limited lists the agents of a device that have reached their usage limit. Its last one counts.
const limited room.KindOf[[]usageLimit] = "agent.limited"

// MaxLimitTime is the longest that an agent is taken to be at its limit.
const MaxLimitTime = 32 * 24 * time.Hour

// usageLimit says until when an agent is at its limit.
type usageLimit struct {
	// Agent is a hash of its name, as the whole team reads this and a specialist may be a private space's.
	Agent [8]byte `cbor:"1,keyasint"`
	// Until is in Unix seconds.
	Until int64 `cbor:"2,keyasint"`
}

func limitIndex(tx *store.Tx) store.Index { return tx.View(ViewName).Sub([]byte("limited")) }

func hashOfName(device room.DeviceID, agent string) [8]byte {
	hash := room.Hash("limited agent", device[:], []byte(agent))
	return [8]byte(hash[:8])
}

// limitsOn returns the limits of a device's agents that have not reset yet.
func limitsOn(tx *store.Tx, device room.DeviceID) []usageLimit {
	for _, seq := range limitIndex(tx).Down(device[:], store.Past(device[:])) {
		limits, _ := limited.Read(tx.At(store.ReadSeq(seq)).Event)
		now := tx.Now()
		return slices.DeleteFunc(limits, func(limit usageLimit) bool {
			return limit.Until <= now.Unix() || limit.Until > now.Add(MaxLimitTime).Unix()
		})
	}
	return nil
}

// LimitedUntil returns when the usage limit that an agent has reached resets. It is zero if the agent is not at one.
func LimitedUntil(tx *store.Tx, agent room.Mention) time.Time {
	for _, limit := range limitsOn(tx, agent.Device) {
		if limit.Agent == hashOfName(agent.Device, agent.Agent) {
			return time.Unix(limit.Until, 0)
		}
	}
	return time.Time{}
}

// AtLimit reports whether an agent has reached its usage limit. It is then passed over wherever teamroom chooses an agent.
func AtLimit(tx *store.Tx, agent room.Mention) bool { return !LimitedUntil(tx, agent).IsZero() }

// SetLimited tells the team until when some of this machine's agents are at their limit, or with a zero time that they are not.
func SetLimited(tx *store.Tx, agents []string, until time.Time) error {
	before := limitsOn(tx, tx.Device())
	after := slices.Clone(before)
	for _, agent := range agents {
		hash := hashOfName(tx.Device(), agent)
		after = slices.DeleteFunc(after, func(limit usageLimit) bool { return limit.Agent == hash })
		if !until.IsZero() {
			after = append(after, usageLimit{Agent: hash, Until: until.Unix()})
		}
	}
	if slices.Equal(before, after) {
		return nil
	}
	draft := limited.Draft(room.Header{Stream: room.TeamStream()}, after)
	// A turn's end is saved with this, and must not fail for it.
	draft.Insist = true
	_, err := tx.Write(draft)
	return err
}
