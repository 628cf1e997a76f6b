package roster

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

const (
	offered room.KindOf[offer]   = "agent.offer"
	hosted  room.KindOf[hosting] = "agent.host"
	// staffed lists a device's specialists for a stream. Its last one there counts.
	staffed room.KindOf[[]Role] = "agent.roles"
)

// maxOffered is how many agents or specialists of one event count.
const maxOffered = 64

// offer lists the agents that a device answers for. Its last one counts.
type offer struct {
	Agents []string `cbor:"1,keyasint"`
	// Plans says that the device holds its agents to a request for a plan. v0.1.0 would start the work instead.
	Plans bool `cbor:"2,keyasint,omitzero"`
}

// hosting names the machine that is to answer for one of its writer's agents. Their last one counts.
type hosting struct {
	Agent  string        `cbor:"1,keyasint"`
	Device room.DeviceID `cbor:"2,keyasint"`
}

// ViewName names the view that holds the roster's indexes, beside those of turns.
const ViewName = "agents"

func offerIndex(tx *store.Tx) store.Index { return tx.View(ViewName).Sub([]byte("offers")) }
func hostIndex(tx *store.Tx) store.Index  { return tx.View(ViewName).Sub([]byte("hosts")) }
func roleIndex(tx *store.Tx) store.Index  { return tx.View(ViewName).Sub([]byte("roles")) }

// Kinds lists the kinds of event that Index takes.
func Kinds() []room.Kind {
	return []room.Kind{offered.Kind(), staffed.Kind(), hosted.Kind(), limited.Kind()}
}

// Index keeps offers and usage limits by device, specialists by device and space, and hostings by person.
// It reports whether the event is of one of its Kinds.
func Index(tx *store.Tx, e store.Stored) bool {
	var index store.Index
	var prefix []byte
	switch e.Kind {
	case offered.Kind():
		index, prefix = offerIndex(tx), e.Device[:]
	case limited.Kind():
		index, prefix = limitIndex(tx), e.Device[:]
	case staffed.Kind():
		index, prefix = roleIndex(tx), slices.Concat(e.Device[:], e.Stream.Space[:])
	case hosted.Kind():
		index, prefix = hostIndex(tx), e.Person[:]
	default:
		return false
	}
	place := e.Place()
	key := slices.Concat(prefix, place[:])
	if e.Shown() {
		index.Put(key, e.Seq.Key())
	} else {
		index.Delete(key)
	}
	return true
}

// offeredBy returns a device's last offer.
func offeredBy(tx *store.Tx, device room.DeviceID) offer {
	for _, seq := range offerIndex(tx).Down(device[:], store.Past(device[:])) {
		last, _ := offered.Read(tx.At(store.ReadSeq(seq)).Event)
		last.Agents = last.Agents[:min(len(last.Agents), maxOffered)]
		return last
	}
	return offer{}
}

// Plans reports whether a machine's agents can be asked for a plan.
func Plans(tx *store.Tx, device room.DeviceID) bool {
	return device == tx.Device() || offeredBy(tx, device).Plans
}

// hostOf returns the machine that a person last named for an agent, if any.
func hostOf(tx *store.Tx, owner room.PersonID, agent string) room.DeviceID {
	for _, seq := range hostIndex(tx).Down(owner[:], store.Past(owner[:])) {
		host, _ := hosted.Read(tx.At(store.ReadSeq(seq)).Event)
		if host.Agent == agent {
			return host.Device
		}
	}
	return room.DeviceID{}
}
