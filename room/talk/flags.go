package talk

import (
	"encoding/binary"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

// Flag is something that other events say of a message. The view keeps it as one bit for each arrival, which is set for the
// message and for each of its edits. It stays when a reaction is taken back or a reply is deleted, so it only proposes.
type Flag byte

// The flags.
const (
	HasReplies Flag = iota + 1
	HasReactions
)

// FlagBlock is how many arrivals have their bits stored together.
const FlagBlock = 8192

func flags(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("flags")) }

func (f Flag) key(block uint32) []byte { return binary.BigEndian.AppendUint32([]byte{byte(f)}, block) }

// Bits returns the flag's bits for a block of arrivals, the lowest bit first, or nil if none is set.
func (f Flag) Bits(tx *store.Tx, block uint32) []byte { return flags(tx).Get(f.key(block)) }

// bitOf returns where the bit of an arrival is.
func bitOf(seq store.Seq) (block uint32, at int, mask byte) {
	n := (seq - 1) % FlagBlock
	return uint32((seq - 1) / FlagBlock), int(n / 8), 1 << (n % 8)
}

func (f Flag) isSet(tx *store.Tx, seq store.Seq) bool {
	block, at, mask := bitOf(seq)
	bits := f.Bits(tx, block)
	return bits != nil && bits[at]&mask != 0
}

func (f Flag) set(tx *store.Tx, seq store.Seq, on bool) {
	if f.isSet(tx, seq) == on {
		return
	}
	block, at, mask := bitOf(seq)
	bits := make([]byte, FlagBlock/8)
	copy(bits, f.Bits(tx, block))
	bits[at] ^= mask
	if slices.Max(bits) == 0 {
		flags(tx).Delete(f.key(block))
		return
	}
	flags(tx).Put(f.key(block), bits)
}

// setWithEdits sets or clears the bits of a message and of its edits.
func (f Flag) setWithEdits(tx *store.Tx, message store.Stored, on bool) {
	if f.isSet(tx, message.Seq) == on {
		return
	}
	f.set(tx, message.Seq, on)
	for _, edit := range slices.Collect(Edits(tx, message.Event)) {
		f.set(tx, edit, on)
	}
}

// raise flags the message that an event is about, if that has arrived.
func (f Flag) raise(tx *store.Tx, by store.Stored, id room.ID) {
	message, found := messageFor(tx, by, id)
	if found && !message.Erased() {
		f.setWithEdits(tx, message, true)
	}
}

// messageFor returns the message with an id, if it is in the stream of the event that names it.
func messageFor(tx *store.Tx, by store.Stored, id room.ID) (store.Stored, bool) {
	message, found := tx.Event(id)
	return message, found && message.Kind == room.Said.Kind() && message.Stream == by.Stream
}

// flagMessage sets a message's flags by the events that arrived before it, or clears them with its body.
func flagMessage(tx *store.Tx, message store.Stored, body room.Message) {
	HasReplies.setWithEdits(tx, message, !message.Erased() && everReplied(tx, message))
	HasReactions.setWithEdits(tx, message, !message.Erased() && (bringsReactions(body.Source) || everReacted(tx, message)))
}

// flagEdit gives an edit the flags of its message, and that one any reactions which the edit imports.
func flagEdit(tx *store.Tx, edit store.Stored) {
	message, found := messageFor(tx, edit, edit.Target)
	if !found {
		return
	}
	if importsReactions(message, edit) {
		HasReactions.raise(tx, edit, message.ID)
	}
	for _, flag := range []Flag{HasReplies, HasReactions} {
		flag.set(tx, edit.Seq, flag.isSet(tx, message.Seq))
	}
}

func everReplied(tx *store.Tx, message store.Stored) bool {
	index, prefix := Where{message.Stream.Space, message.ID}.index(tx)
	for range index.Under(prefix) {
		return true
	}
	return false
}

func everReacted(tx *store.Tx, message store.Stored) bool {
	for _, entry := range marks(tx, message.Stream.Space).Under(message.ID[:]) {
		if tx.At(store.ReadSeq(entry)).Kind == room.Reacted.Kind() {
			return true
		}
	}
	if !message.Imported() {
		return false
	}
	for edit := range Edits(tx, message.Event) {
		if importsReactions(message, tx.At(edit)) {
			return true
		}
	}
	return false
}

// importsReactions reports whether an edit completes an imported message with reactions.
func importsReactions(message, edit store.Stored) bool {
	if !message.Imported() || edit.Person != message.Person {
		return false
	}
	body, readable := room.Edited.Read(edit.Event)
	return readable && bringsReactions(body.Source)
}

func bringsReactions(source *room.Source) bool { return source != nil && len(source.Reactions) > 0 }
