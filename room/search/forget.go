package search

import (
	"teamroom/room"
	"teamroom/room/store"
)

// View takes erased events out of the index.
func (x *Index) View() store.View {
	return store.View{Name: viewName, Version: 1, Tally: true, Forget: x.forget}
}

func (x *Index) forget(tx *store.Tx, erased []store.Seq) {
	byChunk := map[uint32]*set{}
	for _, seq := range erased {
		if tx.At(seq).Stream.Part != room.Talk {
			continue
		}
		number := chunkOf(seq)
		if byChunk[number] == nil {
			byChunk[number] = &set{}
		}
		byChunk[number].add(int((seq - 1) % chunkSize))
	}
	tx.After(func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if x.tail != nil && byChunk[x.tail.number] != nil {
			x.tail = nil
		}
	})
	for number, gone := range byChunk {
		forgetSequences(tx, number, gone)
		forgetTerms(tx, number, gone)
	}
}

// forgetTerms takes some events out of every term of a written chunk.
func forgetTerms(tx *store.Tx, number uint32, gone *set) {
	changed := map[string][]byte{}
	for key, list := range terms(tx).Under(prefixOf(number)) {
		if gone.hasAny(list) {
			changed[string(key)] = without(list, gone)
		}
	}
	for key, list := range changed {
		if len(list) == 0 {
			deleteTerm(tx, []byte(key))
		} else {
			terms(tx).Put([]byte(key), list)
		}
	}
}
