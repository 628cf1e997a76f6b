package mailbox

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// State is how an event that this machine wrote stands with the mailbox. It is zero if the mailbox has no part in it.
type State struct {
	// For lists the people who can collect the event and its small files, whether or not this machine is on.
	For []room.PersonID
	// Full says that the mailbox had no room for somebody else's copy, which stays here.
	Full bool
	// FileWaits says that somebody can have the message, but needs this machine for a file of it.
	FileWaits bool
}

// StateOf returns how an event stands with the mailbox. The writer's own other machines count only if nobody else reads it.
func StateOf(tx *store.Tx, e store.Stored) (state State) {
	settings := Current(tx)
	byPerson := map[room.PersonID][]status{}
	hasEvent := map[room.PersonID]bool{}
	for _, id := range recipients(tx, settings, e.Event) {
		device, _ := tx.Rules().Device(id)
		byPerson[device.Person] = append(byPerson[device.Person], statusAt(tx, settings, id, e.Seq))
		if !tx.Undelivered(e) && !isQueued(tx, Entry{To: id, Seq: e.Seq}) {
			hasEvent[device.Person] = true
		}
	}
	if len(byPerson) > 1 {
		delete(byPerson, tx.Me().ID)
	}
	for _, person := range tx.Rules().People() {
		statuses, isRecipient := byPerson[person.ID]
		if !isRecipient || hasEvent[person.ID] && slices.Contains(statuses, statusAbsent) {
			continue // one of their machines has all of it
		}
		if slices.Contains(statuses, statusLeft) {
			state.For = append(state.For, person.ID)
			continue
		}
		state.Full = state.Full || slices.Contains(statuses, statusRefused)
		state.FileWaits = state.FileWaits || hasEvent[person.ID]
	}
	if len(state.For) > 0 && HasLargeFile(tx, e) {
		state.FileWaits = true
	}
	return state
}

// HasLargeFile reports whether an event is a message with a file that is too large for the mailbox.
func HasLargeFile(tx *store.Tx, e store.Stored) bool {
	message, _ := talk.Read(tx, e)
	return slices.ContainsFunc(message.Files, func(file room.File) bool { return file.Size > MaxFileSize })
}

// WithQueuedFiles returns the messages of each stream that have a file which some machine lacks.
func WithQueuedFiles(tx *store.Tx) map[room.Stream][]store.Seq {
	messages := map[room.Stream][]store.Seq{}
	for key := range queue(tx).Up(nil, nil) {
		if entry := readEntry(key); entry.Part > 0 {
			stream := tx.At(entry.Seq).Stream
			messages[stream] = append(messages[stream], entry.Seq)
		}
	}
	return messages
}

// statusAt is the status of an event with its files, for one device.
func statusAt(tx *store.Tx, settings Settings, to room.DeviceID, seq store.Seq) status {
	var statuses []status
	for _, value := range queue(tx).Under(slices.Concat(to[:], seq.Key())) {
		statuses = append(statuses, readStatus(value, settings))
	}
	switch {
	case slices.Contains(statuses, statusRefused):
		return statusRefused
	case len(statuses) == 0:
		return statusAbsent
	case slices.Contains(statuses, statusWaiting):
		return statusWaiting
	}
	return statusLeft
}

// Counts is how many messages and files a device lacks, by where they are.
type Counts struct {
	Left, Refused, Waiting int
}

// CountFor returns those of a device.
func CountFor(tx *store.Tx, to room.DeviceID) (counts Counts) {
	settings := Current(tx)
	for key, value := range queue(tx).Under(to[:]) {
		if e := tx.At(readEntry(key).Seq); e.Kind != room.Said.Kind() || e.Erased() {
			continue
		}
		switch readStatus(value, settings) {
		case statusLeft:
			counts.Left++
		case statusRefused:
			counts.Refused++
		case statusWaiting:
			counts.Waiting++
		}
	}
	return counts
}
