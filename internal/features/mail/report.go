package mail

import (
	"cmp"
	"context"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

func machineName(tx *store.Tx, id room.DeviceID) string {
	device, _ := tx.Rules().Device(id)
	return cmp.Or(device.Name, id.Short())
}

func ownerName(tx *store.Tx, id room.DeviceID) string {
	device, _ := tx.Rules().Device(id)
	return tx.Rules().Handle(device.Person)
}

func fullName(tx *store.Tx, id room.DeviceID) string {
	return ownerName(tx, id) + "'s " + machineName(tx, id)
}

func (d Deps) describe() (api.Mailbox, error) {
	usage, err := d.Carrier.Usage()
	if err != nil {
		return api.Mailbox{}, err
	}
	online := d.Online()
	return store.Read(d.Store, func(tx *store.Tx) api.Mailbox {
		row := api.Mailbox{
			OptedOut: []string{}, NoKey: []string{}, Sent: []api.MailFor{}, Held: []api.MailFrom{},
			YouOptedOut: mailbox.HasOptedOut(tx, tx.Me().ID), Dropped: api.DroppedMail(mailbox.DroppedSoFar(tx)),
		}
		for _, person := range tx.Rules().People() {
			if person.ID != tx.Me().ID && mailbox.HasOptedOut(tx, person.ID) {
				row.OptedOut = append(row.OptedOut, person.Handle)
			}
			if held, has := usage[person.ID]; has {
				row.Held = append(row.Held, api.MailFrom{Person: person.Handle, Letters: held.Letters, Bytes: held.Bytes})
			}
		}
		current := mailbox.Current(tx)
		if !current.IsOn() {
			return row
		}
		row.On, row.Quota = true, current.Quota
		row.Owner, row.Machine = ownerName(tx, current.Device), machineName(tx, current.Device)
		row.Online = online[current.Device] || current.Device == tx.Device()
		describeMachines(tx, &row)
		return row
	})
}

func describeMachines(tx *store.Tx, row *api.Mailbox) {
	for _, device := range tx.Rules().Devices() {
		if device.ID == tx.Device() {
			continue
		}
		name := fullName(tx, device.ID)
		if !mailbox.HasKey(tx, device.ID) {
			row.NoKey = append(row.NoKey, name)
		}
		if counts := mailbox.CountFor(tx, device.ID); counts != (mailbox.Counts{}) {
			row.Sent = append(row.Sent, api.MailFor{Machine: name, InMailbox: counts.Left, Refused: counts.Refused, Waiting: counts.Waiting})
		}
	}
}

// announce tells each person of a mailbox that is not their own, as a newcomer or a guest has not read the admin's message.
func (d Deps) announce(api.Overview) ([]room.Card, error) {
	return store.Read(d.Store, func(tx *store.Tx) []room.Card {
		current := mailbox.Current(tx)
		device, _ := tx.Rules().Device(current.Device)
		if !current.IsOn() || device.Person == tx.Me().ID || mailbox.HasOptedOut(tx, tx.Me().ID) {
			return nil
		}
		return []room.Card{{
			ID:      "mailbox " + current.Device.String(),
			Advice:  true,
			Title:   fullName(tx, current.Device) + " is the team's mailbox",
			Note:    api.MailboxCarries + " " + api.MailboxSees,
			Actions: []room.Action{api.MailboxOff.Action(api.MailboxOffInput{Me: true}).Labelled("Keep my conversations out of it")},
		}}
	})
}

func (d Deps) addToStatus(_ *serve.Request, report *api.Report) error {
	return d.Store.View(func(tx *store.Tx) error {
		if current := mailbox.Current(tx); current.IsOn() {
			report.Mailbox = fullName(tx, current.Device)
		}
		return nil
	})
}

func (d Deps) check(_ context.Context, report func(api.Finding)) {
	warn := func(words string) { report(api.Finding{Level: api.Warning, Check: "mailbox", Text: words}) }
	row, err := d.describe()
	if err != nil {
		warn("the mailbox cannot be read: " + err.Error())
		return
	}
	if !row.On {
		return
	}
	if row.Online {
		report(api.Finding{Level: api.Fine, Check: "mailbox", Text: row.Where() + " carries the team's mail"})
	} else {
		warn(row.Where() + " is the mailbox, and is offline; direct messages wait on their writers' machines until it is back")
	}
	for _, sent := range row.Sent {
		if sent.Refused > 0 {
			warn("the mailbox has no room for " + text.Count(sent.Refused, "message or file", "messages and files") + " for " + sent.Machine +
				"; they wait here until the two of you are online together, or there is room, which " + row.Owner +
				" can make with `teamroom mailbox on --quota SIZE`")
		}
	}
	if row.Dropped != (api.DroppedMail{}) {
		report(api.Finding{Level: api.Fine, Check: "mailbox", Text: "mail that was collected and dropped: " + row.Dropped.String()})
	}
}
