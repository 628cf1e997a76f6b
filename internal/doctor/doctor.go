// Package doctor checks a machine and its way to the rest of its team. Each
// finding that is not fine names the cause and the fix.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	peers "teamroom/sync"
	"teamroom/sync/tailnet"
)

// maxSkew is how far two clocks may differ before time-outs and shown times
// are noticeably off. The room's order holds whatever the clocks.
const maxSkew = time.Minute

// Level is how bad a finding is.
type Level string

// The levels. A fault keeps something from working now.
const (
	Fine    Level = "ok"
	Warning Level = "warn"
	Fault   Level = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Level       Level
	Check, Text string
}

// Examine runs every check, and tells each result as it comes.
func Examine(ctx context.Context, t *team.Team, machine team.Shared, version string, tell func(Finding)) {
	state := t.Store.Rules()
	if err := state.Outdated(); err != nil {
		tell(Finding{Fault, "version", err.Error()})
		return
	}
	_ = t.Mesh.Check(ctx) // Problem tells of it
	reach := machine.Node.Reach()
	if err := t.Problem(); err != nil {
		tell(Finding{Fault, "connection", err.Error()})
	} else {
		tell(Finding{Fine, "connection", fmt.Sprintf("on Tailscale as %s, listening at %s:%d", reach.Self.Login, reach.Self.Address.IP, tailnet.Port)})
	}
	if reach.Down == nil && !t.Off() && state.Active(t.Store.Device()) {
		contacts := t.Mesh.Contacts(ctx)
		for _, f := range slices.Concat(machines(state, contacts, t.Mesh.Online()), clocks(state, contacts), versions(state, contacts, version)) {
			tell(f)
		}
	}
	if state.Admins() == 1 && len(state.People()) > 1 {
		tell(Finding{Warning, "team", "it has only one admin, and can never have another if their machines are lost; they can add one with `teamroom admin PERSON`"})
	}
	machine.Machine.Drivers.Recheck(ctx)
	_ = t.Agents.Roster.Check(ctx) // a failure to save shows in any command that writes
	for _, name := range machine.Machine.Drivers.Working() {
		tell(Finding{Fine, "agents", name + " is signed in"})
	}
	if missing := machine.Machine.Drivers.NotFound(); len(missing) > 0 {
		tell(Finding{Warning, "agents", "no agent was found (looked for " + strings.Join(missing, ", ") + "); install one, or put its folder on the PATH, " +
			"then run `teamroom daemon stop`. To only chat, run `teamroom config agents none`"})
	}
	if len(machine.Machine.Drivers.Working())+len(machine.Models.Get().All()) > 0 {
		if err := machine.Machine.CheckSandbox(ctx); err != nil {
			tell(Finding{Warning, "sandbox", err.Error()})
		} else {
			tell(Finding{Fine, "sandbox", "it starts"})
		}
	}
	endpoints := machine.Models.Get().Endpoints
	for _, name := range slices.Sorted(maps.Keys(endpoints)) {
		if key, err := endpoints[name].Secret(ctx, machine.Env); err != nil {
			tell(Finding{Fault, "the endpoint " + name, err.Error()})
		} else if _, err := endpoints[name].Offered(ctx, key); err != nil {
			tell(Finding{Warning, "the endpoint " + name, err.Error()})
		} else {
			tell(Finding{Fine, "the endpoint " + name, "it answers"})
		}
	}
	for _, f := range Local(ctx, t, machine) {
		tell(f)
	}
}

// Local returns what is wrong on this machine, of what is quick to find.
func Local(ctx context.Context, t *team.Team, machine team.Shared) (found []Finding) {
	for _, problem := range machine.Machine.Drivers.Problems() {
		found = append(found, Finding{Fault, "agents", problem.Error()})
	}
	for _, problem := range t.Agents.Projects.LostFolders(ctx) {
		found = append(found, Finding{Fault, "folders", problem.Error()})
	}
	for _, problem := range machine.Settings.Problems() {
		found = append(found, Finding{Fault, "settings", problem.Error()})
	}
	for _, problem := range machine.Self.Load() {
		found = append(found, Finding{Fault, "your files", problem.Error()})
	}
	if err := t.CheckKeyFile(); err != nil {
		found = append(found, Finding{Fault, "key", err.Error()})
	}
	problems, err := store.Read(t.Store, t.Staff.Problems)
	if err != nil {
		found = append(found, Finding{Fault, "store", err.Error()})
	}
	for _, problem := range problems {
		found = append(found, Finding{Fault, "specialists", problem.Error()})
	}
	for _, problem := range []error{machine.SSH.Keep(), machine.Hooks.Keep(), machine.Push.Problem()} {
		if problem != nil {
			found = append(found, Finding{Fault, "reach", problem.Error()})
		}
	}
	for _, app := range machine.Apps.All() {
		if !app.Off && machine.Apps.Altered(app.ID) {
			found = append(found, Finding{Warning, "apps", fmt.Sprintf("%s is stopped, as its files have changed; `teamroom app reload %[1]s` approves them", app.ID)})
		}
	}
	for _, path := range t.SetAside() {
		found = append(found, Finding{Warning, "store", "a damaged store was set aside as " + path +
			"; what was readable is kept and teammates send the rest, but what only this machine had may need `teamroom restore`"})
	}
	return found
}

func nameOf(state *rules.State, c peers.Contact) string {
	return state.Handle(c.Person) + "'s " + cmp.Or(c.Name, "machine")
}

func machines(state *rules.State, contacts []peers.Contact, online map[room.DeviceID]bool) (found []Finding) {
	for _, c := range contacts {
		switch {
		case c.Trouble == nil:
			found = append(found, Finding{Fine, nameOf(state, c), "connected"})
		case online[c.ID]:
			found = append(found, Finding{Warning, nameOf(state, c), "reached only through another member, as " + c.Trouble.Error()})
		case errors.Is(c.Trouble, tailnet.ErrAsleep) || errors.Is(c.Trouble, tailnet.ErrIdle) || errors.Is(c.Trouble, peers.ErrTeamOff):
			found = append(found, Finding{Warning, nameOf(state, c), c.Trouble.Error()})
		default:
			found = append(found, Finding{Fault, nameOf(state, c), c.Trouble.Error()})
		}
	}
	if len(contacts) > 1 && !slices.ContainsFunc(contacts, func(c peers.Contact) bool { return !errors.Is(c.Trouble, tailnet.ErrAsleep) }) {
		found = append(found, Finding{Warning, "connection", "no other machine answers, so it may be this one that has no network; try `tailscale netcheck`"})
	}
	return found
}

// clocks blames this machine if it differs from all of several others.
func clocks(state *rules.State, contacts []peers.Contact) (found []Finding) {
	const fix = "turn on network time (`timedatectl set-ntp true`, or Date & Time in System Settings)"
	met := slices.DeleteFunc(slices.Clone(contacts), func(c peers.Contact) bool { return c.Trouble != nil })
	off := slices.DeleteFunc(slices.Clone(met), func(c peers.Contact) bool { return c.Skew.Abs() < maxSkew })
	if len(off) > 1 && len(off) == len(met) {
		return []Finding{{Fault, "clock", "this machine's is " + offset(-off[0].Skew) + " the others'; " + fix}}
	}
	for _, c := range off {
		found = append(found, Finding{Fault, "clock", fmt.Sprintf("that of %s is %s this machine's; on whichever is wrong, %s", nameOf(state, c), offset(c.Skew), fix)})
	}
	return found
}

func offset(d time.Duration) string {
	if d < 0 {
		return room.Duration((-d).Round(time.Minute)) + " behind"
	}
	return room.Duration(d.Round(time.Minute)) + " ahead of"
}

func versions(state *rules.State, contacts []peers.Contact, mine string) (found []Finding) {
	for _, c := range contacts {
		switch order := semver.Compare(c.Version, mine); {
		case c.Trouble != nil:
		case order < 0:
			found = append(found, Finding{Warning, "version", fmt.Sprintf("%s runs %s, older than your %s; they should upgrade teamroom", nameOf(state, c), c.Version, mine)})
		case order > 0:
			found = append(found, Finding{Warning, "version", fmt.Sprintf("you run %s, and %s the newer %s; upgrade teamroom", mine, nameOf(state, c), c.Version)})
		}
	}
	return found
}
