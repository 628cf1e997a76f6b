package spaces

import (
	"cmp"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerSheets(r *serve.Registry) {
	r.AddSheet(api.SpacesSheet, serve.OnChange, serve.InTx(spacesSheet))
	r.AddSheet(api.DirectsSheet, serve.OnChange, serve.InTx(directsSheet))
	r.AddSheet(api.SeatsSheet, serve.OnChange, d.membersSheet)
	r.AddSheet(api.SpaceSheet, serve.OnChange, d.spaceSheet)

	space := r.Menu(api.SpaceSheet)
	space.AddAt(10, "add people", rows.OfSpace(addAddPeople))
	space.AddAt(50, "members", rows.OfSpace(addMembersRow))
	space.AddAt(70, "purpose and topic", rows.OfSpace(addTexts))
	space.AddAt(130, "folder", rows.OfSpace(addFolder))
	space.AddAt(140, "settings", rows.OfSpace(addSettings))
	space.AddAt(160, "leave or close", rows.OfSpace(addLeaving))

	r.Menu(api.TeamSheet).AddAt(20, "create a space", serve.InTx(addCreating))
	r.Menu(api.TeamSheet).AddAt(50, "browse spaces", serve.FixedRow("Browse spaces", "", api.Show(api.SpacesSheet, "")))
	r.Menu(api.PersonSheet).AddAt(70, "close the conversation", rows.OfPerson(addCloseDirect))
}

func createAction(private bool) room.Action {
	return api.Prompt{Question: "Name of the new space"}.For(api.SpaceCreate.Action(api.NewSpace{Name: api.Asked, Private: private}))
}

func addCreating(sheet *serve.Sheet, tx *store.Tx) error {
	if people.May(tx, rules.Create) {
		sheet.Row("Create a space", "", createAction(false))
		sheet.Row("Create a private space", "", createAction(true))
	}
	return nil
}

func spacesSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Spaces"
	for _, space := range rows.Spaces(tx) {
		row := api.SheetRow{
			Label: space.Label(),
			Value: text.Count(len(space.People), "person", "people"),
			Text:  rows.Preview(cmp.Or(space.Purpose, space.Topic)),
			Do:    api.Go(api.Place{Space: space.ID}, room.ID{}),
		}
		row.Value += text.When(space.Private, " · private") + text.When(space.Archived, " · archived")
		if !space.Joined {
			row.Value += " · join"
			row.Do = api.SpaceJoin.Action(api.SpaceName{Name: space.Name})
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	if people.May(tx, rules.Create) {
		sheet.Row("Create a space", "", createAction(false))
	}
	return nil
}

func directsSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Direct messages"
	for _, direct := range rows.Directs(tx) {
		sheet.Rows = append(sheet.Rows, rows.Conversation(tx, direct.Label(), talk.Where{Space: direct.ID}, nil))
	}
	toWhom := api.Prompt{Question: "To (separate names with commas)", Of: api.OfPerson}
	sheet.Row("New message", "", toWhom.For(api.Direct.Action(api.DirectInput{People: api.Asked})))
	return nil
}

func (d Deps) membersSheet(sheet *serve.Sheet) error {
	members, err := rows.Members(d.Store, d.Presence)
	if err != nil {
		return err
	}
	state := d.Store.Rules()
	space, err := spaces.Find(state, sheet.Of)
	sheet.Title = "Members of " + state.Label(space.ID, d.Store.Me().ID)
	if err != nil {
		return err
	}
	if space.Direct == nil {
		whom := api.Prompt{Question: "Remove from #" + space.Name, Of: api.OfPerson}
		sheet.Setter("Add people", "", addPeopleAction(space))
		sheet.Setter("Remove people", "", whom.For(api.SpaceRemove.Action(askedPeopleIn(space))))
	}
	for _, handle := range state.Handles(state.PeopleIn(space.ID)) {
		member := rows.MemberNamed(members, handle)
		sheet.Row(member.BothNames(), rows.DescribeMember(member), api.Show(api.PersonSheet, handle))
	}
	return nil
}

func addCloseDirect(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	if person.ID == tx.Me().ID {
		return
	}
	id, _ := rules.DirectOf(person.ID, tx.Me().ID)
	for _, direct := range rows.Directs(tx) {
		if direct.ID == id {
			sheet.Row("Close the conversation", "", api.CloseDirect.Action(api.PersonInput{Person: person.Handle}))
		}
	}
}

// spaceSheet is about a space. For a conversation with one person or agent, it is their sheet.
func (d Deps) spaceSheet(sheet *serve.Sheet) error {
	state := d.Store.Rules()
	space, err := spaces.Find(state, sheet.Of)
	if err != nil {
		return err
	}
	row, err := rows.ReadSpace(d.Store, space.ID)
	if err != nil {
		return err
	}

	others := strings.TrimPrefix(row.Name, "@")
	switch {
	case space.Agent.Agent != "":
		agent := state.Speaker(room.Header{Person: space.Agent.Person, Agent: space.Agent.Agent})
		return continueAsOneToOne(sheet, api.AgentSheet, agent)
	case row.Direct() && !strings.Contains(others, ","):
		return continueAsOneToOne(sheet, api.PersonSheet, others)
	}
	sheet.Title = row.Label()
	sheet.Note = text.Capital(row.Barred)
	return sheet.AddMenu(api.SpaceSheet)
}

func continueAsOneToOne(sheet *serve.Sheet, name api.SheetName, of string) error {
	if err := sheet.AddMenu(api.OneToOneMenu); err != nil {
		return err
	}
	return sheet.ContinueAs(name, of)
}
