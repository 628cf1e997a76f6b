package work

import (
	"bytes"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const viewName = "work"

// generationKey holds a number that grows with each change of any piece.
var generationKey = []byte("generation")

// The view keeps each piece by its thread, in one of these.
func openPieces(tx *store.Tx) store.Index  { return tx.View(viewName).Sub([]byte("open")) }
func endedPieces(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("ended")) }

// waitingThreads holds whom each waiting piece waits for, by its thread.
func waitingThreads(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("waiting")) }

// markIndex holds the arrival of each mark, by its thread and its place.
func markIndex(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("marks")) }

// reviews holds the Review of each piece that has had a branch, by its thread.
func reviews(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("reviews")) }

func counters(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("counters")) }

func threadOf(e room.Event) talk.Where { return talk.Where{Space: e.Stream.Space, Thread: e.Root()} }

// View keeps the pieces. It must come after the views that findHuddle and package agents read, and is given the kinds of huddles' events.
func View(findHuddle FindHuddle, huddleKinds []room.Kind) store.View {
	return store.View{
		Name: viewName, Version: 3, Kinds: slices.Concat(agents.TurnKinds(), huddleKinds, markKinds, []room.Kind{room.Edited.Kind()}),
		Apply: func(tx *store.Tx, e store.Stored) { apply(tx, e, findHuddle) },
	}
}

func apply(tx *store.Tx, e store.Stored, findHuddle FindHuddle) {
	if e.Stream.Part != room.Talk {
		return
	}
	if e.Kind == room.Edited.Kind() {
		// A piece has no text, but those who show it show its root's.
		if stored(tx, talk.Where{Space: e.Stream.Space, Thread: e.Target}) != nil {
			advance(tx)
		}
		return
	}
	thread := threadOf(e.Event)
	marked := indexMark(tx, e)
	if e.Kind == room.Said.Kind() && !marked && len(agents.Named(e.Event)) == 0 && stored(tx, thread) == nil {
		return
	}
	piece, review, isWork := fold(tx, e.Event, findHuddle)
	saveReview(tx, thread, review)
	changed := save(tx, thread, piece, isWork)
	if changed || isWork && e.ID == thread.Thread {
		advance(tx)
	}
}

// indexMark lists an event if it is a mark that counts, and reports whether it is.
func indexMark(tx *store.Tx, e store.Stored) bool {
	marked := e.Shown() && isMark(e.Event)
	if !marked && e.Shown() {
		return false
	}
	place := e.Place()
	key := slices.Concat(threadOf(e.Event).Key(), place[:])
	if marked {
		markIndex(tx).Put(key, e.Seq.Key())
	} else {
		markIndex(tx).Delete(key)
	}
	return marked
}

func marksOf(tx *store.Tx, thread talk.Where) marks {
	var all marks
	for _, seq := range markIndex(tx).Under(thread.Key()) {
		all = append(all, tx.At(store.ReadSeq(seq)).Event)
	}
	return all
}

// stored returns a thread's piece as it is encoded, or nil.
func stored(tx *store.Tx, thread talk.Where) []byte {
	if raw := openPieces(tx).Get(thread.Key()); raw != nil {
		return raw
	}
	return endedPieces(tx).Get(thread.Key())
}

// save replaces a thread's piece, or removes it if the thread is no work. It reports whether that changed anything.
func save(tx *store.Tx, thread talk.Where, piece Piece, isWork bool) bool {
	var raw []byte
	if isWork {
		raw, _ = cbor.Marshal(piece) // it has only numbers, texts and arrays
	}
	if bytes.Equal(raw, stored(tx, thread)) {
		return false
	}
	key := thread.Key()
	openPieces(tx).Delete(key)
	endedPieces(tx).Delete(key)
	waitingThreads(tx).Delete(key)
	switch {
	case !isWork:
	case piece.IsOpen():
		openPieces(tx).Put(key, raw)
	default:
		endedPieces(tx).Put(key, raw)
	}
	if piece.State == Waiting {
		waitingThreads(tx).Put(key, piece.WaitingFor[:])
	}
	return true
}

func saveReview(tx *store.Tx, thread talk.Where, review Review) {
	var raw []byte
	if len(review.Revisions)+len(review.Comments) > 0 {
		raw, _ = cbor.Marshal(review) // it has only numbers, texts and arrays
	}
	switch {
	case bytes.Equal(raw, reviews(tx).Get(thread.Key())):
	case raw == nil:
		reviews(tx).Delete(thread.Key())
	default:
		reviews(tx).Put(thread.Key(), raw)
	}
}

// ReviewOf returns the revisions and the comments of a thread's work. It has none if the thread is no work.
func ReviewOf(tx *store.Tx, thread talk.Where) Review {
	var review Review
	if cbor.Unmarshal(reviews(tx).Get(thread.Key()), &review) != nil {
		return Review{}
	}
	return review
}

func advance(tx *store.Tx) { counters(tx).PutNumber(generationKey, Generation(tx)+1) }

// Generation changes whenever a piece or its title does.
func Generation(tx *store.Tx) uint64 { return counters(tx).Number(generationKey) }

// decode reports false for nil, and for what a peer's event has made unreadable, such as a text that is not UTF-8.
func decode(raw []byte) (piece Piece, ok bool) {
	return piece, raw != nil && cbor.Unmarshal(raw, &piece) == nil
}

// Of returns a thread's piece, if it has one.
func Of(tx *store.Tx, thread talk.Where) (Piece, bool) { return decode(stored(tx, thread)) }

// Open returns the open pieces that you may see, in no order.
func Open(tx *store.Tx) []Piece { return visible(tx, openPieces(tx)) }

// Ended returns the others.
func Ended(tx *store.Tx) []Piece { return visible(tx, endedPieces(tx)) }

func visible(tx *store.Tx, index store.Index) []Piece {
	var all []Piece
	for _, raw := range index.Up(nil, nil) {
		piece, ok := decode(raw)
		if ok && isInSight(tx, piece.Thread.Space) {
			all = append(all, piece)
		}
	}
	return all
}

func isInSight(tx *store.Tx, space room.SpaceID) bool {
	return tx.Rules().MayRead(tx.Me().ID, room.TalkIn(space)) && !tx.Rules().Space(space).Closed
}

// WaitingForYou returns the threads of the pieces that wait for you.
func WaitingForYou(tx *store.Tx) []talk.Where {
	var threads []talk.Where
	me := tx.Me().ID
	for key, person := range waitingThreads(tx).Up(nil, nil) {
		space := room.SpaceID(key[:len(room.SpaceID{})])
		if bytes.Equal(person, me[:]) && isInSight(tx, space) {
			threads = append(threads, talk.Where{Space: space, Thread: room.ID(key[len(space):])})
		}
	}
	return threads
}
