package spaces

import (
	"cmp"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// This file has the feature's own rows of the sheet about a space.

func askedPeopleIn(space rules.Space) api.SeatInput {
	return api.SeatInput{InSpace: api.InSpace{Space: space.ID.String()}, People: api.Asked}
}

func addPeopleAction(space rules.Space) room.Action {
	whom := api.Prompt{Question: "Add to #" + space.Name + " (separate names with commas)", Of: api.OfPerson}
	return whom.For(api.SpaceInvite.Action(askedPeopleIn(space)))
}

// addAddPeople offers an invite to the team instead, if all of that is in the space already.
func addAddPeople(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	switch {
	case space.Direct != nil:
	case len(tx.Rules().PeopleIn(space.ID)) < len(tx.Rules().People()):
		sheet.Setter("Add people", "", addPeopleAction(space))
	case people.May(tx, rules.Invite):
		sheet.Row("Add people", "by invite code", rows.InviteAction())
	}
}

func addTexts(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	sheet.Heading("About")
	label := spaces.Label(tx, space.ID)
	input := api.TextSetting{InSpace: api.InSpace{Space: sheet.Of}, Text: api.Asked}
	newPurpose := api.Prompt{Question: "Purpose of " + label, Given: space.Purpose}
	newTopic := api.Prompt{Question: "Topic of " + label, Given: space.Topic}
	sheet.Setter("Topic", rows.Preview(space.Topic), newTopic.For(api.Topic.Action(input)))
	sheet.Setter("Purpose", rows.Preview(space.Purpose), newPurpose.For(api.Purpose.Action(input)))
}

func addMembersRow(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	handles := tx.Rules().Handles(tx.Rules().PeopleIn(space.ID))
	sheet.Row("Members", strings.Join(handles, ", "), api.Show(api.SeatsSheet, sheet.Of))
}

func addFolder(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	if space.Direct != nil {
		return
	}
	folder := proc.ShortenHome(workspace.Folder(tx, space.ID), sheet.Request.Path("~"))
	prompt := api.Prompt{Question: "Folder that your agents work from", Given: folder, Of: api.OfFolder}
	action := api.SpaceAdd.Action(api.NewSpace{Name: space.Name, Folder: api.Asked})
	sheet.Setter("Your folder", cmp.Or(folder, "not linked"), prompt.For(action))
}

func addSettings(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	if space.Direct != nil {
		return
	}
	in := api.InSpace{Space: sheet.Of}
	sheet.Heading("Settings")
	if people.IsAdmin(tx) || space.Creator == tx.Me().ID {
		newName := api.Prompt{Question: "New name", Given: space.Name}
		sheet.Setter("Name", space.Name, newName.For(api.SpaceRename.Action(api.RenameInput{InSpace: in, Name: api.Asked})))
	}
	gap := api.Prompt{Question: "Time between one person's messages", Of: "off|10s|30s|5m"}
	sheet.Setter("Slow mode", rows.SlowMode(space), gap.For(api.Slow.Action(api.SlowInput{InSpace: in, Gap: api.Asked})))
	who := api.Prompt{Question: "Who may post", Of: "everyone|admins"}
	sheet.Setter("Who may post", rows.Posting(space), who.For(api.Posting.Action(api.PostingInput{InSpace: in, Who: api.Asked})))

	if !people.May(tx, rules.Archive) {
		return
	}
	if space.Archived {
		sheet.Setter("Unarchive", "", api.Unarchive.Action(api.SomeSpace{InSpace: in}))
	} else {
		sheet.Setter("Archive", "make it read-only", api.Archive.Action(api.SomeSpace{InSpace: in}))
	}
}

func addLeaving(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	if space.Direct != nil {
		name := spaces.Name(tx.Rules(), space.ID, tx.Me().ID)
		sheet.Row("Close the conversation", "", api.CloseDirect.Action(api.PersonInput{Person: name}))
		return
	}
	this := api.SomeSpace{InSpace: api.InSpace{Space: sheet.Of}}
	if tx.Rules().Left(tx.Me().ID, space.ID) {
		sheet.Row("Join the space", "", api.SpaceJoin.Action(api.SpaceName{Name: sheet.Of}))
	} else {
		sheet.Row("Leave the space", "", api.SpaceLeave.Action(this))
	}
	if people.IsAdmin(tx) {
		sheet.Row("Close the space", "for everyone, for good", api.SpaceClose.Action(this))
	}
}
