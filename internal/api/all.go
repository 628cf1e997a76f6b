package api

// None is the input or the row of a command that has none.
type None struct{}

// All lists every command, in the order of the help.
func All() []Definition {
	return []Definition{
		Init, Status, Teams, Invite, Join, Members,
		SpaceCreate, SpaceAdd, SpaceList,
		Say, Read, Edit, Delete, React, MarkRead,
		Agents, Ask, Approvals, Allow, Deny, Stop,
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
var Groups = map[string]string{"space": "Create and list spaces, and name your folders for them"}
