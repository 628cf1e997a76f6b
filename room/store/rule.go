package store

import "teamroom/room"

// WriteRule writes a rule on top of those that a stream has. Of the rules that one request writes, the first carries its key.
func WriteRule[Body any](tx *Tx, key string, stream room.Stream, kind room.KindOf[Body], body Body) error {
	draft := kind.Draft(tx.Rules().On(stream), body)
	if _, used := tx.Written(key); !used {
		draft.Key = key
	}
	_, err := tx.Write(draft)
	return err
}
