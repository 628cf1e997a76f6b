package people

import (
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func (d Deps) registerSheets(r *serve.Registry) {
	r.AddSheet(api.PeopleSheet, serve.OnChange, d.peopleSheet)
	r.AddSheet(api.MembersSheet, serve.OnChange, d.membersSheet)
	r.AddSheet(api.PersonSheet, serve.OnChange, d.personSheet)
	r.AddSheet(api.SwitchesSheet, serve.OnChange, serve.InTx(switchesSheet))
	r.AddSheet(api.AuditSheet, serve.OnChange, d.auditSheet)

	r.Advice.AddAt(7, "former members", func(*serve.Request) serve.Adviser { return d.markConversationsOfFormer })

	r.Menu(api.PersonSheet).AddAt(10, "invite back", rows.OfPerson(addInviteBack))
	r.Menu(api.PersonSheet).AddAt(50, "your handle and machines", rows.OfPerson(addOwnRows))
	r.Menu(api.PersonSheet).AddAt(80, "role", rows.OfPerson(addRoleRows))
	r.Menu(api.YouSheet).AddAt(20, "profile", d.addProfile)

	team := r.Menu(api.TeamSheet)
	team.AddAt(10, "invite", serve.InTx(addInvite))
	team.AddAt(60, "people", serve.FixedRow("People and agents", "", api.Show(api.PeopleSheet, "")))
	team.AddAt(60, "members", serve.FixedRow("Members", "roles and permissions", api.Show(api.MembersSheet, "")))
	team.AddAt(80, "audit log", serve.InTx(addAuditLog))
}

func addInvite(sheet *serve.Sheet, tx *store.Tx) error {
	if people.May(tx, rules.Invite) {
		sheet.Row("Invite someone", "", rows.InviteAction())
	}
	return nil
}

func addAuditLog(sheet *serve.Sheet, tx *store.Tx) error {
	if people.IsAdmin(tx) {
		sheet.Row("Audit log", "", api.Show(api.AuditSheet, ""))
	}
	return nil
}

func (d Deps) addProfile(sheet *serve.Sheet) error {
	me := d.Store.Me()
	sheet.Row("Profile", me.Login, api.Show(api.PersonSheet, me.Handle))
	return nil
}

func addMember(sheet *serve.Sheet, member api.Member) {
	sheet.Row(member.BothNames(), rows.DescribeMember(member), api.Show(api.PersonSheet, member.Name))
}

func (d Deps) peopleSheet(sheet *serve.Sheet) error {
	sheet.Title = "People and agents"
	members, err := d.members()
	if err != nil {
		return err
	}
	for _, member := range members {
		addMember(sheet, member)
	}
	return sheet.AddMenu(api.PeopleSheet)
}

// membersSheet lists the people by their roles.
func (d Deps) membersSheet(sheet *serve.Sheet) error {
	sheet.Title = "Members"
	members, err := d.members()
	if err != nil {
		return err
	}
	if err := serve.InTx(addInvite)(sheet); err != nil {
		return err
	}
	sheet.Row("Permissions", "what members and guests may do", api.Show(api.SwitchesSheet, ""))
	for _, role := range []rules.Role{rules.Admin, rules.Member, rules.Guest} {
		withRole := slices.DeleteFunc(slices.Clone(members), func(member api.Member) bool { return member.Role != string(role) })
		if len(withRole) > 0 {
			sheet.Heading(pluralOf(role))
		}
		for _, member := range withRole {
			member.Role = "" // the heading says it
			addMember(sheet, member)
		}
	}
	return serve.InTx(addFormerMembers)(sheet)
}

func (d Deps) auditSheet(sheet *serve.Sheet) error {
	sheet.Title = "Audit log"
	entries, err := d.auditLog()
	if err != nil {
		return err
	}
	for _, entry := range slices.Backward(entries) {
		row := api.SheetRow{Label: entry.Who, Value: entry.Time.Local().Format("2 Jan 2006 15:04"), Text: entry.What}
		if entry.Void != "" {
			row.Text += " (had no effect: " + entry.Void + ")"
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	return nil
}

func (d Deps) personSheet(sheet *serve.Sheet) error {
	person, err := people.FindAny(d.Store.Rules(), sheet.Of)
	if err != nil {
		return err
	}
	members, err := d.members()
	if err != nil {
		return err
	}
	member := rows.MemberNamed(members, person.Handle)
	sheet.Title = member.BothNames()
	sheet.Note = rows.DescribeMember(member) + text.When(member.TimeZone != "", " ("+member.TimeZone+")") + "\n" + person.Login
	sheet.Row("Message", "", api.Direct.Action(api.DirectInput{People: person.Handle}))
	return sheet.AddMenu(api.PersonSheet)
}

func addOwnRows(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	if person.ID != tx.Me().ID {
		return
	}
	newHandle := api.Prompt{Question: "Your handle, as people @mention you", Given: person.Handle}
	sheet.Row("Change your handle", "", newHandle.For(api.Init.Action(api.InitInput{Name: api.Asked})))
	sheet.Row("Your machines", "", api.Machines.Action(api.None{}))
	sheet.Row("Add a machine", "", api.Invite.Action(api.InviteInput{Device: true}))
}

// addRoleRows offers what the owner may change of someone else's place in the team.
func addRoleRows(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	if person.ID == tx.Me().ID || !person.In() {
		return
	}
	isAdmin := people.IsAdmin(tx)
	mayMakeGuests := people.May(tx, rules.Guests)
	mayModerate := people.May(tx, rules.Moderate)
	if !isAdmin && !mayMakeGuests && !mayModerate {
		return
	}

	them := api.PersonInput{Person: person.Handle}
	sheet.Heading("In the team")
	if isAdmin && person.Role != rules.Admin {
		sheet.Setter("Make an admin", "", api.MakeAdmin.Action(them))
	}
	if mayMakeGuests && person.Role != rules.Member {
		sheet.Setter("Make a member", "", api.MakeMember.Action(them))
	}
	if mayMakeGuests {
		which := api.Prompt{Question: "Guest of which spaces?", Of: api.OfSpace}
		sheet.Setter("Make a guest", "of some spaces", which.For(api.MakeGuest.Action(api.GuestInput{PersonInput: them, Spaces: api.Asked})))
	}
	if mayModerate {
		addTimeOut(sheet, tx, person)
	}
	if isAdmin {
		sheet.Row("Remove from the team", "", api.Kick.Action(them))
	}
}

func addTimeOut(sheet *serve.Sheet, tx *store.Tx, person rules.Person) {
	timeOut := func(length string) api.TimeoutInput {
		return api.TimeoutInput{PersonInput: api.PersonInput{Person: person.Handle}, For: length}
	}
	switch {
	case person.TimedOut(tx.Now()):
		sheet.Setter("Lift the time-out", rows.Until(time.UnixMicro(person.Quiet).Unix()), api.Timeout.Action(timeOut("off")))
	case person.Role != rules.Admin:
		howLong := api.Prompt{Question: "Read-only for how long?", Of: "10m|1h|1d"}
		sheet.Setter("Time out", "make them read-only for a while", howLong.For(api.Timeout.Action(timeOut(api.Asked))))
	}
}
