package rows

import (
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// OfSpace returns a part of a sheet that is about a space. It is made within one read of the store.
func OfSpace(add func(*serve.Sheet, *store.Tx, rules.Space)) serve.SheetPart {
	return serve.InTx(func(sheet *serve.Sheet, tx *store.Tx) error {
		space, err := spaces.Find(tx.Rules(), sheet.Of)
		if err != nil {
			return err
		}
		add(sheet, tx, space)
		return nil
	})
}

// OfPerson returns a part of a sheet that is about a person, who may have left. It is made within one read of the store.
func OfPerson(add func(*serve.Sheet, *store.Tx, rules.Person)) serve.SheetPart {
	return serve.InTx(func(sheet *serve.Sheet, tx *store.Tx) error {
		person, err := people.FindAny(tx.Rules(), sheet.Of)
		if err != nil {
			return err
		}
		add(sheet, tx, person)
		return nil
	})
}
