package talk

import (
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/keymap"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerSheets(r *serve.Registry) {
	r.AddSheet(api.SearchSheet, serve.OnChange, serve.InTx(d.searchOrEarlierSheet))
	r.AddSheet(api.TitlesSheet, serve.Never, serve.InTx(d.titlesSheet))
	r.AddSheet(api.FoundSheet, serve.OnChange, serve.InTx(d.foundSheet))
	r.AddSheet(api.UnreadsSheet, serve.OnChange, serve.InTx(unreadsSheet))
	r.AddSheet(api.ThreadsSheet, serve.OnChange, serve.InTx(threadsSheet))
	r.AddSheet(api.ForwardSheet, serve.OnChange, serve.InTx(forwardSheet))
	r.AddSheet(api.OpenSheet, serve.OnChange, openSheet)

	r.Menu(api.OpenSheet).AddAt(20, "an agent's suggestions", serve.InTx(addSuggestions))
	r.Menu(api.LaterSheet).AddAt(20, "saved messages", serve.InTx(addSaved))
	r.Menu(api.SpaceSheet).AddAt(20, "search", rows.OfSpace(addSearchOfSpace))
	r.Menu(api.OneToOneMenu).AddAt(5, "search", rows.OfSpace(addSearchOfSpace))
	r.Menu(api.SpaceSheet).AddAt(60, "pins, files and links", rows.OfSpace(addContents))
	r.Menu(api.OneToOneMenu).AddAt(10, "pins, files and links", rows.OfSpace(addContents))
	r.Menu(api.PersonSheet).AddAt(30, "search", rows.OfPerson(addSearchOfPerson))
	r.Menu(api.TeamSheet).AddAt(70, "mark everything read", serve.FixedRow("Mark everything read", "", api.Press(keymap.ReadAll)))
}

// openSheet lists what can be opened of a message, such as its files and links.
func openSheet(sheet *serve.Sheet) error {
	sheet.Title = "Open"
	if err := sheet.AddMenu(api.OpenSheet); err != nil {
		return err
	}
	sheet.NoteIfEmpty("That message has no link or file.")
	return nil
}

func addSuggestions(sheet *serve.Sheet, tx *store.Tx) error {
	message, err := talk.Find(tx, sheet.Of)
	if err != nil {
		return err
	}
	for _, words := range rows.Message(tx, message).Suggestions() {
		sheet.Row(words, "into the message box", api.TypeText(words))
	}
	return nil
}

func addSaved(sheet *serve.Sheet, tx *store.Tx) error {
	saved := savedMessages(tx)
	if len(saved) > 0 {
		sheet.Heading("Saved")
	}
	for _, message := range saved {
		row := rows.Listed(message, nil)
		saving := api.MarkInput{MessageInput: api.MessageInput{ID: message.ID.String()}}
		row.Undo = api.Save.Action(saving)
		saving.Remove = true
		row.Done = api.Save.Action(saving)
		sheet.Rows = append(sheet.Rows, row)
	}
	return nil
}

func addContents(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	sheet.Row("Pins", fmt.Sprint(len(talk.Pins(tx, space.ID))), showFound(space.ID, "Pins", "has:pin"))
	sheet.Row("Files", "", showFound(space.ID, "Files", "has:file"))
	sheet.Row("Links", "", showFound(space.ID, "Links", "has:link"))
}

func addSearchOfSpace(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	sheet.Row("Search here", "", api.Show(api.SearchSheet, "in:"+spaces.Label(tx, space.ID)+" "))
}

func addSearchOfPerson(sheet *serve.Sheet, _ *store.Tx, person rules.Person) {
	sheet.Row("Search their messages", "", api.Show(api.SearchSheet, "from:"+person.Handle+" "))
}
