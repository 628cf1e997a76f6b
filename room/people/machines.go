package people

import (
	"cmp"
	"fmt"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// MachineName is a machine's name, or else the start of its id.
func MachineName(machine rules.Device) string { return cmp.Or(machine.Name, machine.ID.Short()) }

// FindMachine finds one of the owner's machines by its name or the start of its id. The empty name is this one's.
func FindMachine(tx *store.Tx, typed string) (rules.Device, error) {
	typed = cmp.Or(typed, tx.Device().String())
	missing := tx.Rules().Departure(tx.Device())
	if missing == nil {
		missing = fmt.Errorf("you have no machine %.40q; `teamroom machine list` shows yours", typed)
	}
	nameOf := func(machine rules.Device) string { return machine.Name }
	idOf := func(machine rules.Device) string { return machine.ID.String() }
	return room.FindByNameOrID(tx.Rules().DevicesOf(tx.Me().ID), typed, nameOf, idOf, missing)
}

// RevokeMachine ends a machine's right to connect and to speak for its person.
func RevokeMachine(tx *store.Tx, key string, machine room.DeviceID) error {
	return store.WriteRule(tx, key, room.TeamStream(), rules.Revoked, rules.Revocation{Device: machine})
}
