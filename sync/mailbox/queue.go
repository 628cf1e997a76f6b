package mailbox

import (
	"bytes"
	"iter"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const queueName = "mail queue"

// Part is 0 for an event itself, and counts its files from 1.
type Part uint8

// Entry is something that this machine wrote, and that a device is not known to have.
type Entry struct {
	To   room.DeviceID
	Seq  store.Seq
	Part Part
}

func (e Entry) key() []byte { return slices.Concat(e.To[:], e.Seq.Key(), []byte{byte(e.Part)}) }

func readEntry(key []byte) Entry {
	to, rest := room.DeviceID(key), key[len(room.DeviceID{}):]
	return Entry{To: to, Seq: store.ReadSeq(rest), Part: Part(rest[len(rest)-1])}
}

// status is how an entry stands with the mailbox.
type status byte

const (
	statusWaiting status = iota
	statusLeft
	statusRefused // for want of room
	statusAbsent  // of what is not queued, and so never stored
)

// An entry's value is its status, and the Settings.Since of the mailbox that gave it. Under another, it waits again.
func statusValue(s status, settings Settings) []byte {
	return append([]byte{byte(s)}, settings.Since[:]...)
}

func readStatus(value []byte, settings Settings) status {
	if len(value) == 0 || !bytes.Equal(value[1:], settings.Since[:]) {
		return statusWaiting
	}
	return status(value[0])
}

func queue(tx *store.Tx) store.Index { return tx.View(queueName).Sub([]byte("entries")) }

func isQueued(tx *store.Tx, entry Entry) bool { return queue(tx).Get(entry.key()) != nil }

// entriesAfter yields a device's entries for the events that arrived after a number.
func entriesAfter(tx *store.Tx, to room.DeviceID, after store.Seq) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for key := range queue(tx).Up(slices.Concat(to[:], (after+1).Key()), store.Past(to[:])) {
			if !yield(readEntry(key)) {
				return
			}
		}
	}
}

// queueView queues an event in the transaction that writes it, so no receipt can come before its entry.
func queueView() store.View {
	return store.View{Name: queueName, Version: 1, Tally: true, Own: true, Kinds: settingKinds(), Apply: func(tx *store.Tx, e store.Stored) {
		if slices.Contains(settingKinds(), e.Kind) {
			nextVersion(tx)
			return
		}
		if e.Erased() && isQueuedForAnyone(tx, e.Seq) {
			nextVersion(tx)
		}
		newestQueued := store.Seq(tx.View(queueName).Number([]byte("newest")))
		if e.Seq != tx.Last() || e.Seq == newestQueued {
			return // it is no new event, but one that was erased or judged again
		}
		entries := entriesFor(tx, recipients(tx, Current(tx), e.Event), e)
		if len(entries) > 0 {
			tx.View(queueName).PutNumber([]byte("newest"), uint64(e.Seq))
			enqueue(tx, entries)
		}
	}}
}

func isQueuedForAnyone(tx *store.Tx, seq store.Seq) bool {
	for _, device := range tx.Rules().Devices() {
		for range queue(tx).Under(slices.Concat(device.ID[:], seq.Key())) {
			return true
		}
	}
	return false
}

func enqueue(tx *store.Tx, entries []Entry) {
	for _, entry := range entries {
		queue(tx).Put(entry.key(), []byte{byte(statusWaiting)})
	}
}

func isTooOld(tx *store.Tx, e store.Stored) bool { return tx.Now().Sub(e.Time()) > KeepFor }

// entriesFor returns those that an event and its small files need, for some devices.
func entriesFor(tx *store.Tx, devices []room.DeviceID, e store.Stored) (entries []Entry) {
	if len(devices) == 0 || e.Imported() || isTooOld(tx, e) {
		return nil
	}
	message, _ := talk.Read(tx, e)
	for _, to := range devices {
		entries = append(entries, Entry{To: to, Seq: e.Seq})
		for i, file := range message.Files {
			if file.Size > 0 && file.Size <= MaxFileSize {
				entries = append(entries, Entry{To: to, Seq: e.Seq, Part: Part(i + 1)})
			}
		}
	}
	return entries
}

// missingEntries returns those of the events that no machine has, and that were written before they could be queued.
func missingEntries(tx *store.Tx) (missing []Entry) {
	settings := Current(tx)
	for _, stream := range tx.Streams() {
		if !isCarried(tx, settings, stream) {
			continue
		}
		devices := readers(tx, stream)
		if len(devices) == 0 {
			continue // as after an import, whose whole history is in the outbox
		}
		for seq := range tx.Outbox(stream) {
			missing = append(missing, entriesFor(tx, devices, tx.At(seq))...)
		}
	}
	return slices.DeleteFunc(missing, func(entry Entry) bool { return isQueued(tx, entry) })
}

// Queued returns those of some entries that are in the queue.
func Queued(tx *store.Tx, entries []Entry) []Entry {
	return slices.DeleteFunc(entries, func(entry Entry) bool { return !isQueued(tx, entry) })
}

// EventsFor returns a device's entries, but for those of files.
func EventsFor(tx *store.Tx, to room.DeviceID) []Entry {
	return slices.DeleteFunc(slices.Collect(entriesAfter(tx, to, 0)), func(entry Entry) bool { return entry.Part > 0 })
}

// Dequeue takes out entries that their devices have got directly. Their letters are to be withdrawn.
func Dequeue(tx *store.Tx, entries []Entry) {
	for _, entry := range entries {
		if value := queue(tx).Get(entry.key()); len(value) > 0 && status(value[0]) == statusLeft {
			markNeedless(tx, entry)
		}
		queue(tx).Delete(entry.key())
	}
}

// needless has the entries that are out of the queue, and whose letters may still be in the mailbox. A letter that is in
// neither is left there: after a restore of its sender, it may be the only copy.
func needless(tx *store.Tx) store.Index { return tx.View(queueName).Sub([]byte("needless")) }

func markNeedless(tx *store.Tx, entry Entry) {
	needless(tx).Put(entry.key(), nil)
	nextVersion(tx)
}
