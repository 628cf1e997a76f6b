package palette

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/state"
)

// adminRole is an admin's api.Member.Role.
const adminRole = "admin"

// situation is what decides which commands fit here, and which cannot apply.
type situation struct {
	inThread, inDirect, isArchived bool
	// inCall says that this machine is in a call, and hasCall that the open conversation has one.
	inCall, hasCall bool
	// isAlone says that the team has nobody else, and isAdmin that you are one of its admins.
	isAlone, isAdmin           bool
	hasAgents, hasTeams, waits bool
}

func situationOf(shared *state.State) situation {
	overview := &shared.Overview
	space := shared.SpaceAt(shared.Place)
	isYouAsAdmin := func(member api.Member) bool { return member.Name == overview.Team.You && member.Role == adminRole }
	return situation{
		inThread:   shared.InThread(),
		inDirect:   space.Direct(),
		isArchived: space.Archived,
		inCall:     overview.Call != nil,
		hasCall:    slices.Contains(overview.Calling, shared.Place.Space),
		isAlone:    len(overview.People) <= 1,
		isAdmin:    slices.ContainsFunc(overview.People, isYouAsAdmin),
		hasAgents:  len(overview.Agents) > 0,
		hasTeams:   len(overview.Teams) > 1,
		waits:      slices.ContainsFunc(overview.Cards, func(card room.Card) bool { return card.Waiting }),
	}
}

// namesIf returns the slash names of some commands if a condition holds, and else none.
func namesIf(holds bool, commands ...api.Definition) []string {
	if !holds {
		return nil
	}
	var names []string
	for _, command := range commands {
		names = append(names, command.Describe().Slash)
	}
	return names
}

// fitting names the commands that are most likely wanted, the likeliest first.
func (s situation) fitting() []string {
	return slices.Concat(
		namesIf(s.waits, api.Allow, api.Deny),
		namesIf(s.inCall, api.MuteCall, api.LeaveCall, api.CallMenu),
		namesIf(s.hasCall && !s.inCall, api.JoinCall),
		namesIf(s.inThread && s.hasAgents, api.Review, api.Land, api.PullRequest, api.Stop, api.Log),
		namesIf(s.isArchived, api.Unarchive),
		namesIf(s.isAlone, api.Invite, api.Join),
		[]string{"help"},
		namesIf(s.hasAgents, api.ListWork),
		namesIf(!s.isAlone, api.Direct, api.StartCall),
		[]string{api.Remind.Slash, api.SpaceCreate.Slash, "settings"},
	)
}

// ruledOut names the commands that cannot apply, or not without the id of something elsewhere.
func (s situation) ruledOut() []string {
	return slices.Concat(
		namesIf(!s.waits, api.Allow, api.Deny),
		namesIf(!s.inCall, api.MuteCall, api.LeaveCall, api.CallMenu, api.Hush, api.GoAhead),
		namesIf(!s.hasCall && !s.inCall, api.EndCall),
		namesIf(!s.inThread, api.Review, api.Diff, api.Land, api.PullRequest, api.Undo, api.UpdateWork, api.Discard, api.Checkout,
			api.HandBack, api.AddComment, api.Fix, api.Touched, api.Shell, api.Trace, api.Retry, api.Pick, api.Promote),
		namesIf(s.inDirect, api.SpaceInvite, api.SpaceRemove, api.SpaceRename, api.SpaceLeave, api.Slow, api.Posting, api.Archive),
		namesIf(s.isArchived, api.Archive),
		namesIf(!s.isArchived, api.Unarchive),
		namesIf(s.isAlone, api.Kick, api.MakeAdmin, api.MakeMember, api.MakeGuest, api.Timeout, api.SpaceInvite, api.SpaceRemove,
			api.Trust, api.Untrust),
		namesIf(!s.isAdmin, api.Kick, api.MakeAdmin, api.Audit, api.SetSwitch, api.SpaceClose),
		namesIf(!s.hasTeams, api.TeamUse),
	)
}

// allows reports whether a key's action can apply.
func (s situation) allows(action keymap.Action) bool {
	switch action {
	case keymap.Close, keymap.Diff, keymap.Files, keymap.Shell, keymap.AgentScreen, keymap.Interrupt, keymap.Broadcast:
		return s.inThread
	case keymap.MuteCall:
		return s.inCall
	}
	return true
}
