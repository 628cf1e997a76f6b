package api

// None is the input or the row of a command that has none.
type None struct{}

// All lists every command, in the order of the help.
func All() []Definition {
	return []Definition{
		Init, Status, Invite, Join, Leave, Teams, TeamCreate, TeamUse, TeamOff, TeamOn, TeamForget,
		Say, Read, Edit, Delete, React, Pin, Pins, Save, Saved, MarkRead, MarkUnread, Direct, Directs,
		SpaceCreate, SpaceAdd, SpaceList, SpaceBrowse, SpaceJoin, SpaceLeave, SpaceInvite, SpaceRemove, SpaceRename, SpaceClose,
		Purpose, Topic, Slow, Posting, Archive, Unarchive,
		Members, Kick, MakeAdmin, MakeMember, MakeGuest, Timeout, SetGroup, ListGroups, Switches, SetSwitch, Audit, Machines, Revoke,
		Agents, Ask, AgentMove, Approvals, Allow, Deny, Stop,
		Doctor, Verify, Vacuum, Backup, Restore,
		WatchOverview, WatchConversation, Older, Seen, Drafts, KeepDraft, Dismiss, Complete, Ping, Shutdown,
	}
}

// Find returns the command of a name, or nil.
func Find(name string) Definition {
	for _, d := range All() {
		if d.Describe().Name == name {
			return d
		}
	}
	return nil
}

// Groups has the help of each first word that several commands share.
var Groups = map[string]string{
	"space":   "Create, join and look after spaces, and name your folders for them",
	"team":    "Start, pick, turn off and forget this machine's teams",
	"machine": "List and revoke your machines",
	"agent":   "Set how an agent is run",
}
