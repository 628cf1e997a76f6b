package rows

import (
	"reflect"
	"slices"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// maxOutboxRead bounds the events that are read of one space's outbox, which after an import holds its whole history.
const maxOutboxRead = 5 * api.MaxCounted

// Delivery returns who a message waits for. One that is held back or deleted waits for nobody.
func Delivery(tx *store.Tx, message store.Stored) (delivery api.Delivery) {
	if message.Device != tx.Device() || message.Held != rules.Counts || message.Erased() {
		return delivery
	}
	owner := tx.Me().ID
	if tx.Undelivered(message) {
		recipients := Recipients(tx, message.Stream)
		delivery.Waiting = len(recipients) > 0
		delivery.For = OtherPeople(tx, recipients)
	}
	if !MayBeMailed(tx, message.Stream.Space) {
		return delivery
	}
	mail := mailbox.StateOf(tx, message)
	delivery.InMailbox = len(mail.For) > 0
	delivery.FileWaits = mail.FileWaits
	delivery.MailboxFull = mail.Full && (delivery.Waiting || mail.FileWaits)
	if delivery.InMailbox && !slices.Contains(mail.For, owner) {
		delivery.MailedFor = tx.Rules().Handles(mail.For)
	}
	return delivery
}

// MayBeMailed reports whether the team has a mailbox that does not read a space itself.
func MayBeMailed(tx *store.Tx, space room.SpaceID) bool {
	settings := mailbox.Current(tx)
	return settings.IsOn() && !tx.Rules().Serves(settings.Device, room.TalkIn(space))
}

// OtherPeople returns the handles of those who have some machines, but for the owner's.
func OtherPeople(tx *store.Tx, machines []rules.Device) []string {
	owner := tx.Me().ID
	var handles []string
	for _, machine := range machines {
		if machine.Person != owner {
			handles = append(handles, tx.Rules().Handle(machine.Person))
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles)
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
	withFiles := mailbox.WithQueuedFiles(tx)
	for _, space := range tx.Rules().Spaces() {
		if len(Recipients(tx, room.TalkIn(space.ID))) > 0 {
			all = append(all, undeliveredIn(tx, space.ID, withFiles[room.TalkIn(space.ID)])...)
		}
	}
	return all
}

func undeliveredIn(tx *store.Tx, space room.SpaceID, withFiles []store.Seq) []api.Undelivered {
	candidates := withFiles
	for seq := range tx.Outbox(room.TalkIn(space)) {
		if len(candidates) >= len(withFiles)+maxOutboxRead {
			break
		}
		candidates = append(candidates, seq)
	}
	slices.Sort(candidates)
	var counts []api.Undelivered
	for _, seq := range slices.Compact(candidates) {
		event := tx.At(seq)
		isDeletion := deletesWhatHasLeft(tx, event)
		if event.Kind != room.Said.Kind() && !isDeletion {
			continue
		}
		delivery := Delivery(tx, event)
		if !delivery.Waiting && !delivery.FileWaits {
			continue
		}
		i := slices.IndexFunc(counts, func(count api.Undelivered) bool {
			return count.Deletions == isDeletion && reflect.DeepEqual(count.Delivery, delivery)
		})
		if i < 0 {
			i = len(counts)
			name := spaces.Name(tx.Rules(), space, tx.Me().ID)
			counts = append(counts, api.Undelivered{Space: name, Deletions: isDeletion, Delivery: delivery})
		}
		counts[i].Count++
		if counts[i].Count == api.MaxCounted {
			break
		}
	}
	return counts
}

// deletesWhatHasLeft reports whether an event deletes a message that another machine has, or that is in the mailbox.
func deletesWhatHasLeft(tx *store.Tx, event store.Stored) bool {
	if event.Kind != room.Deleted.Kind() {
		return false
	}
	message, isStored := tx.Event(event.Target)
	return isStored && (!tx.Undelivered(message) || len(mailbox.StateOf(tx, message).For) > 0)
}
