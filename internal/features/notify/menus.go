package notify

import (
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func registerMenus(r *serve.Registry) {
	r.Menu(api.YouSheet).AddAt(10, "pause", serve.InTx(addPause))
	r.Menu(api.SpaceSheet).AddAt(30, "notifications", rows.OfSpace(addSpaceRows))
	r.Menu(api.PersonSheet).AddAt(60, "mute", rows.OfPerson(addPersonRows))
}

func addPause(sheet *serve.Sheet, tx *store.Tx) error {
	if personal.Paused.Holds(tx, room.ID{}) {
		sheet.Setter("Resume notifications", "paused "+rows.Until(personal.Paused.Get(tx, room.ID{})), api.Resume.Action(api.None{}))
		return nil
	}
	howLong := api.Prompt{Question: "Pause for how long?", Of: "for 30m|for 1h|until tomorrow|until undone"}
	sheet.Setter("Pause notifications", "", howLong.For(api.Pause.Action(api.ForInput{For: api.Asked})))
	return nil
}

func addSpaceRows(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	howMuch := api.Prompt{Question: "Notifications for " + spaces.Label(tx, space.ID), Of: "all|mentions|nothing"}
	setLevel := api.Notify.Action(api.NotifyInput{InSpace: api.InSpace{Space: sheet.Of}, Level: api.Asked})
	sheet.Setter("Notifications", levelOf(tx, space.ID).name, howMuch.For(setLevel))
	addMute(sheet, tx, space.ID, sheet.Of)
}

func addPersonRows(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	if person.ID != tx.Me().ID {
		addMute(sheet, tx, person.ID, "@"+person.Handle)
	}
}

// addMute offers to mute or unmute the space or person with an id, which is typed as target.
func addMute(sheet *serve.Sheet, tx *store.Tx, id [32]byte, target string) {
	if personal.Muted.Holds(tx, id) {
		sheet.Setter("Unmute", "muted "+rows.Until(personal.Muted.Get(tx, id)), api.Unmute.Action(api.MuteInput{Text: target}))
		return
	}
	howLong := api.Prompt{Question: "Mute for how long?", Of: "for 1h|for 8h|until tomorrow|until undone"}
	sheet.Setter("Mute", "", howLong.After(api.Mute.Action(api.MuteInput{Text: target})))
}
