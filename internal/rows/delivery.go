package rows

import (
	"reflect"
	"slices"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// maxOutboxRead bounds the events that are read of one space's outbox, which after an import holds its whole history.
const maxOutboxRead = 5 * api.MaxCounted

// Delivery returns who a message waits for. One that is held back or deleted waits for nobody.
func Delivery(tx *store.Tx, message store.Stored) api.Delivery {
	if !tx.Undelivered(message) || message.Held != rules.Counts || message.Erased() {
		return api.Delivery{}
	}
	return DeliveryTo(tx.Rules(), tx.Me().ID, Recipients(tx, message.Stream))
}

// DeliveryTo is the delivery of an owner's message that none of some machines has.
func DeliveryTo(state *rules.State, owner room.PersonID, recipients []rules.Device) api.Delivery {
	delivery := api.Delivery{Waiting: len(recipients) > 0}
	for _, device := range recipients {
		if device.Person != owner {
			delivery.For = append(delivery.For, state.Handle(device.Person))
		}
	}
	slices.Sort(delivery.For)
	delivery.For = slices.Compact(delivery.For)
	return delivery
}

// Recipients lists the other machines that may have a stream.
func Recipients(tx *store.Tx, stream room.Stream) []rules.Device {
	var recipients []rules.Device
	for _, device := range tx.Rules().Devices() {
		if device.ID != tx.Device() && tx.Rules().Serves(device.ID, stream) {
			recipients = append(recipients, device)
		}
	}
	return recipients
}

// Undelivered counts the messages that wait in each conversation. A machine that is out of the team delivers none.
func Undelivered(tx *store.Tx) []api.Undelivered {
	if !tx.Rules().Active(tx.Device()) {
		return nil
	}
	var all []api.Undelivered
	for _, space := range tx.Rules().Spaces() {
		if len(Recipients(tx, room.TalkIn(space.ID))) > 0 {
			all = append(all, undeliveredIn(tx, space.ID)...)
		}
	}
	return all
}

func undeliveredIn(tx *store.Tx, space room.SpaceID) []api.Undelivered {
	var counts []api.Undelivered
	read := 0
	for seq := range tx.Outbox(room.TalkIn(space)) {
		read++
		if read > maxOutboxRead {
			break
		}
		event := tx.At(seq)
		if event.Kind != room.Said.Kind() {
			continue
		}
		delivery := Delivery(tx, event)
		if !delivery.Waiting {
			continue
		}
		i := slices.IndexFunc(counts, func(count api.Undelivered) bool { return reflect.DeepEqual(count.Delivery, delivery) })
		if i < 0 {
			i = len(counts)
			counts = append(counts, api.Undelivered{Space: spaces.Name(tx.Rules(), space, tx.Me().ID), Delivery: delivery})
		}
		counts[i].Count++
		if counts[i].Count == api.MaxCounted {
			break
		}
	}
	return counts
}
