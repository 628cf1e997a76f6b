package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/mod/semver"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	peers "teamroom/sync"
	"teamroom/sync/tailnet"
)

// maxSkew is how far two clocks may differ before time-outs and shown times are noticeably off.
// The room's order holds whatever the clocks.
const maxSkew = time.Minute

func nameOf(state *rules.State, contact peers.Contact) string {
	return state.Handle(contact.Person) + "'s " + cmp.Or(contact.Name, "machine")
}

// checkMachines says of each other machine whether it can be reached, and why not.
// undialled is why nobody can dial this machine, or nil.
func checkMachines(state *rules.State, contacts []peers.Contact, online map[room.DeviceID]bool, undialled error, report func(api.Finding)) {
	asleep := 0
	for _, contact := range contacts {
		level, words := describeContact(explainTrouble(state, contact, undialled), online[contact.ID])
		report(api.Finding{Level: level, Check: nameOf(state, contact), Text: words})
		if errors.Is(contact.Trouble, tailnet.ErrAsleep) {
			asleep++
		}
	}
	if asleep > 1 && asleep == len(contacts) {
		const advice = "no other machine answers, so it may be this one that has no network; try `tailscale netcheck`"
		report(api.Finding{Level: api.Warning, Check: "connection", Text: advice})
	}
}

// explainTrouble returns a contact's trouble, with what would mend it: a Tailscale share, or that this machine takes connections.
func explainTrouble(state *rules.State, contact peers.Contact, undialled error) error {
	me, them := state.Person(contact.From.Person), state.Person(contact.Person)
	shareTheirs := fmt.Sprintf("%s shares %s with %s", them.Handle, machineName(contact.Device), me.Login)
	_, isBlocked := errors.AsType[tailnet.BlockedError](contact.Trouble)
	switch {
	case errors.Is(contact.Trouble, tailnet.ErrUnseen) && me.ID == them.ID:
		return fmt.Errorf("%w; log both machines in to the same one, with `tailscale switch`", contact.Trouble)
	case errors.Is(contact.Trouble, tailnet.ErrUnseen):
		return fmt.Errorf("%w; one share is missing: %s, or you share %s with %s, at %s, and the other accepts",
			contact.Trouble, shareTheirs, machineName(contact.From), them.Login, tailnet.MachinesPage)
	case isBlocked && undialled != nil:
		return fmt.Errorf("their machine cannot dial this one, as %w. Nor can this one dial: %w", undialled, contact.Trouble)
	case errors.Is(contact.Trouble, tailnet.ErrQuarantined) && undialled != nil:
		return fmt.Errorf("their machine cannot dial this one, as %w. This one can dial once %s", undialled, shareTheirs)
	case errors.Is(contact.Trouble, tailnet.ErrQuarantined):
		return fmt.Errorf("their machine has not connected, and %w. It may be off or not running teamroom; if not, "+
			"`teamroom doctor` there says why. This one can dial too once %s", contact.Trouble, shareTheirs)
	}
	return contact.Trouble
}

func machineName(device rules.Device) string {
	if device.Name == "" {
		return "the machine"
	}
	return "the machine " + strconv.Quote(device.Name)
}

func describeContact(trouble error, isOnline bool) (api.Level, string) {
	switch {
	case trouble == nil:
		return api.Fine, "connected"
	case isOnline:
		return api.Warning, "reached only through another member, as " + trouble.Error()
	case errors.Is(trouble, tailnet.ErrQuarantined):
		return api.Warning, trouble.Error()
	case errors.Is(trouble, tailnet.ErrAsleep) || errors.Is(trouble, tailnet.ErrIdle) || errors.Is(trouble, peers.ErrTeamOff):
		return api.Warning, trouble.Error()
	}
	return api.Fault, trouble.Error()
}

// checkClocks blames this machine if its clock differs from all of several others.
func checkClocks(state *rules.State, contacts []peers.Contact, report func(api.Finding)) {
	const fix = "turn on network time (`timedatectl set-ntp true`, or Date & Time in System Settings)"
	reached := 0
	var skewed []peers.Contact
	for _, contact := range contacts {
		if contact.Trouble != nil {
			continue
		}
		reached++
		if contact.Skew.Abs() >= maxSkew {
			skewed = append(skewed, contact)
		}
	}

	if len(skewed) > 1 && len(skewed) == reached {
		words := fmt.Sprintf("this machine's is %s the others'; %s", describeSkew(-skewed[0].Skew), fix)
		report(api.Finding{Level: api.Fault, Check: "clock", Text: words})
		return
	}
	for _, contact := range skewed {
		name := nameOf(state, contact)
		words := fmt.Sprintf("that of %s is %s this machine's; on whichever is wrong, %s", name, describeSkew(contact.Skew), fix)
		report(api.Finding{Level: api.Fault, Check: "clock", Text: words})
	}
}

func describeSkew(skew time.Duration) string {
	size := room.Duration(skew.Abs().Round(time.Minute))
	if skew < 0 {
		return size + " behind"
	}
	return size + " ahead of"
}

func checkVersions(state *rules.State, contacts []peers.Contact, mine string, report func(api.Finding)) {
	for _, contact := range contacts {
		order := semver.Compare(contact.Version, mine)
		if contact.Trouble != nil || order == 0 {
			continue
		}
		name := nameOf(state, contact)
		words := fmt.Sprintf("you run %s, and %s the newer %s; upgrade teamroom", mine, name, contact.Version)
		if order < 0 {
			words = fmt.Sprintf("%s runs %s, older than your %s; they should upgrade teamroom", name, contact.Version, mine)
		}
		report(api.Finding{Level: api.Warning, Check: "version", Text: words})
	}
}
