package calls

import (
	"strconv"

	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func addCallPerson(sheet *serve.Sheet, tx *store.Tx) error {
	person, err := people.FindAny(tx.Rules(), sheet.Of)
	if err != nil {
		return err
	}
	if person.In() && person.ID != tx.Me().ID {
		sheet.Row("Call", "", api.StartCall.Action(api.Where{To: person.Handle}))
	}
	return nil
}

// sheet is the menu of the call that this machine is in.
func (c callCommands) sheet(sheet *serve.Sheet) error {
	scene, inCall := c.calls.Scene()
	if !inCall {
		return calls.ErrNoCall
	}
	thread := api.Where{Thread: scene.Thread.String()}
	sheet.Title = "The call in " + scene.Label

	muteLabel := "Mute"
	if scene.People[0].Muted {
		muteLabel = "Unmute"
	}
	sheet.Setter(muteLabel, "", api.MuteCall.Action(api.MicrophoneInput{}))
	sheet.Row("Leave", "", api.LeaveCall.Action(api.None{}))
	if len(scene.Hands) > 0 {
		sheet.Row("Go ahead, "+scene.Hands[0].Agent, scene.Hands[0].Why, api.GoAhead.Action(api.None{}))
	}
	sheet.Row("Notes and action items", "", api.CallNotes.Action(api.NotesInput{Where: thread}))
	sheet.Row("Full transcript", "", api.Transcript.Action(thread))
	sheet.Row("Microphone and speaker", "", api.Show(api.DevicesSheet, ""))

	settings := c.calls.Settings()
	addToggle(sheet, "Transcribe what I say", "write_my_words", settings.Write)
	addToggle(sheet, "Read agents' messages aloud", "read_agents", settings.Read)
	addToggle(sheet, "Let my agent raise its hand", "raise_hands", settings.Hands)
	for _, person := range scene.People {
		sheet.Setter("Hear "+person.Name+"'s agents", api.OnOff(!person.Hushed), api.Hush.Action(api.PersonInput{Person: person.Name}))
	}
	sheet.Row("End the call for everyone", "", api.EndCall.Action(thread))
	return nil
}

func addToggle(sheet *serve.Sheet, label, setting string, on bool) {
	sheet.Setter(label, api.OnOff(on), api.Config.Action(api.ConfigInput{Name: setting, Value: api.OnOff(!on)}))
}

// sheet shows the notes of the call with a thread, and offers to hand out their items.
func (n notesCommands) sheet(sheet *serve.Sheet, tx *store.Tx) error {
	call, err := n.findCall(sheet.Request, tx, api.Where{Thread: sheet.Of})
	if err != nil {
		return err
	}
	thread := api.Where{Thread: call.Thread.String()}
	row := n.writer.row(tx, call)
	sheet.Title = "Notes of the call in " + spaces.Label(tx, call.Space)
	sheet.Note = row.Summary

	due := 0
	for i, item := range notes.Of(tx, call.Space, call.Thread).Items {
		if item.Handed() {
			addHandedItem(sheet, item, row.Items[i])
		} else {
			addOpenItem(sheet, tx, thread, item, row.Items[i].About)
		}
		if notes.IsDue(tx, item) {
			due++
		}
	}
	if due > 0 {
		handTo := func(taker string) room.Action {
			return api.RunItems.Action(api.RunInput{ItemsInput: api.ItemsInput{Where: thread}, By: taker})
		}
		sheet.Heading("Hand out " + text.Count(due, "ticked item", "ticked items"))
		sheet.Setter("To an agent", "", api.Prompt{Question: "Which agent?", Of: api.OfAgent}.For(handTo(api.Asked)))
		for _, crowd := range crowds {
			sheet.Setter(crowd.label, crowd.address, handTo(crowd.word))
		}
	}
	sheet.Heading("The call")
	sheet.Row("Its transcript", "", api.Transcript.Action(thread))
	sheet.Row("Write the notes again", "", api.CallNotes.Action(api.NotesInput{Where: thread, Anew: true}))
	return nil
}

func itemLabel(box string, item notes.Item) string {
	return box + " " + strconv.Itoa(item.Number) + ". " + text.Line(item.Text)
}

func addHandedItem(sheet *serve.Sheet, item notes.Item, shown api.ActionItem) {
	row := api.SheetRow{Label: itemLabel("   ", item), Value: shown.State + " · " + text.Line(item.To), Text: shown.About}
	if !item.Message.IsZero() {
		row.Do = api.Go(api.Place{Space: item.Space, Thread: item.Message}, room.ID{})
	}
	sheet.Rows = append(sheet.Rows, row)
}

func addOpenItem(sheet *serve.Sheet, tx *store.Tx, thread api.Where, item notes.Item, about string) {
	box := "[ ]"
	if notes.IsTicked(tx, item) {
		box = "[✓]"
	}
	number := strconv.Itoa(item.Number)
	tick := api.TickItem.Action(api.ItemsInput{Where: thread, Numbers: number})
	sheet.Rows = append(sheet.Rows, api.SheetRow{Label: itemLabel(box, item), Text: about, Do: tick, Stay: true})
	for _, other := range item.Or {
		place := api.PlaceItem.Action(api.PlaceInput{Where: thread, Number: number, In: other.String()})
		sheet.Setter("       or in "+spaces.Label(tx, other), "", place)
	}
}
