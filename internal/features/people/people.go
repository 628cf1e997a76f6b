// Package people has the commands and sheets for a team's people: their roles, groups and machines, what each role
// may do, and the audit log. The rules are in room/people.
package people

import (
	"cmp"
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Presence *presence.Presence
	// Online returns the machines that can be reached.
	Online func() map[room.DeviceID]bool
	// IsDriver reports whether a name is that of an agent's program here, such as "claude". No group may take it.
	IsDriver func(name string) bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Members, func(*serve.Request, api.None) ([]api.Member, error) { return d.members() })
	serve.Do(r, api.Kick, d.kick)
	serve.Do(r, api.MakeAdmin, d.roleHandler(rules.Admin, "an admin"))
	serve.Do(r, api.MakeMember, d.roleHandler(rules.Member, "a member"))
	serve.Do(r, api.MakeGuest, d.makeGuest)
	serve.Do(r, api.Timeout, d.timeOut)
	serve.List(r, api.SetGroup, d.group)
	serve.List(r, api.ListGroups, d.listGroups)
	serve.List(r, api.Switches, d.listSwitches)
	serve.Do(r, api.SetSwitch, d.setSwitch)
	serve.List(r, api.Audit, func(*serve.Request, api.None) ([]api.AuditEntry, error) { return d.auditLog() })
	serve.List(r, api.Machines, d.listMachines)
	serve.Do(r, api.Revoke, d.revokeMachine)

	d.registerSheets(r)
	r.Overview.Add("people", serve.Section(d.fillOverview))
	r.Status.AddAt(20, "people", func(_ *serve.Request, report *api.Report) (err error) {
		report.People, err = d.members()
		return err
	})
	r.Completers.Add(string(api.OfPerson), d.completeHandle)
	r.Completers.Add(string(api.OfMachine), d.completeMachine)
	r.Completers.Add(string(api.OfSwitch), completeSwitch)
}

func (d Deps) members() ([]api.Member, error) { return rows.Members(d.Store, d.Presence) }

func (d Deps) fillOverview(_ *serve.Request, overview *api.Overview) (err error) {
	for _, group := range d.Store.Rules().Groups() {
		overview.Groups = append(overview.Groups, group.Name)
	}
	bySince := func(a, b rules.Person) int { return cmp.Compare(a.Since, b.Since) }
	for _, person := range slices.SortedStableFunc(slices.Values(d.Store.Rules().People()), bySince) {
		overview.JoiningOrder = append(overview.JoiningOrder, person.Handle)
	}
	overview.People, err = d.members()
	// The overview would otherwise be sent anew every minute.
	for i := range overview.People {
		overview.People[i].LocalTime = time.Time{}
	}
	return err
}

func (d Deps) completeHandle(*serve.Request, string) ([]string, error) {
	var handles []string
	for _, person := range d.Store.Rules().People() {
		handles = append(handles, person.Handle)
	}
	return handles, nil
}
