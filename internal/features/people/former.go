package people

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// This file has what shows of those who have left the team, or were removed from it.

const inviteBackLabel = "Invite back"

func formerMembers(tx *store.Tx) []rules.Person {
	return slices.DeleteFunc(slices.Clone(tx.Rules().Everyone()), func(person rules.Person) bool {
		return person.In() || person.ID == tx.Me().ID
	})
}

func inviteBack(person rules.Person) room.Action {
	return api.Invite.Action(api.InviteInput{Handle: person.Handle}).Labelled(inviteBackLabel)
}

func addFormerMembers(sheet *serve.Sheet, tx *store.Tx) error {
	former := formerMembers(tx)
	if len(former) > 0 {
		sheet.Heading("No longer in the team")
	}
	for _, person := range former {
		if people.May(tx, rules.Invite) {
			sheet.Row(person.Handle, inviteBackLabel, inviteBack(person))
		} else {
			sheet.Row(person.Handle, "", api.Show(api.PersonSheet, person.Handle))
		}
	}
	return nil
}

func addInviteBack(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	if !person.In() && people.May(tx, rules.Invite) {
		sheet.Row(inviteBackLabel, "", inviteBack(person))
	}
}

// markConversationsOfFormer puts a card in each conversation with one person who is no longer there to read it.
func (d Deps) markConversationsOfFormer(overview api.Overview) ([]room.Card, error) {
	return store.Read(d.Store, func(tx *store.Tx) []room.Card {
		var cards []room.Card
		for _, person := range formerMembers(tx) {
			conversation, _ := rules.DirectOf(person.ID, tx.Me().ID)
			if !slices.ContainsFunc(overview.Directs, func(direct api.Space) bool { return direct.ID == conversation }) {
				continue
			}
			card := room.Card{
				ID:    "former " + conversation.String(),
				Space: conversation,
				Title: person.Handle + " is no longer in the team",
				Note:  "Messages here will not reach them unless they come back.",
			}
			if people.May(tx, rules.Invite) {
				card.Actions = []room.Action{inviteBack(person)}
			}
			cards = append(cards, card)
		}
		return cards
	})
}
