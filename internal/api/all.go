package api

// None is the input or the row of a command that has none.
type None struct{}

// All lists every command, in the order of the help.
func All() []Definition {
	return []Definition{
		Init, Status, SetStatus, ClearStatus, Invite, Join, Leave, Teams, TeamCreate, TeamUse, TeamOff, TeamOn, TeamForget,
		Say, Read, Edit, Delete, React, Pin, Pins, Save, Saved, MarkRead, MarkUnread, Direct, Directs, CloseDirect, Meet,
		Search, Inbox, Forward, NewPoll, Vote, Get, GIF, Preview,
		GoAway, Back, Pause, Resume, Notify, Mute, Unmute, Follow, Unfollow, Remind, Reminders, Unremind, Later, Laters, Unlater,
		SpaceCreate, SpaceAdd, SpaceList, SpaceBrowse, SpaceJoin, SpaceLeave, SpaceInvite, SpaceRemove, SpaceRename, SpaceClose,
		Purpose, Topic, Goal, Slow, Posting, Archive, Unarchive,
		Members, Kick, MakeAdmin, MakeMember, MakeGuest, Timeout, SetGroup, ListGroups, Switches, SetSwitch, Audit, Machines, Revoke,
		Agents, Ask, AgentMove, Approvals, Allow, Deny, Always, Unalways, HandOff, Stop, Queue, Cancel, Trace, Debug, Diff, Review, Touched, Shell, Land, PullRequest,
		AgentPause, AgentResume, AgentOwnerOnly, AgentOnly, AgentAnswerOnly, AgentWork, AgentRate, AgentFolder, SpaceSetup, SpaceLend,
		Goals, Retry, Pick, Promote, SpaceAgents, SpaceLead, SpacePlan, SpaceAsk, SpaceMet, KeepGoing, SpaceShare, SpaceAdopt,
		Setup, Specialists, SpecialistAdd, SpaceAnswering, Standup, Brainstorm, Points, Tally, Retro, Changes, Accept, Reject, Correct, Compact,
		EndpointAdd, EndpointKey, EndpointOffers, EndpointRemove, Models, ModelAdd, ModelRemove, Servers, ServerAdd, ServerImport, ServerOn, ServerOff, ServerRemove,
		Self, SelfShow, SelfSet, SelfEdit, Snippets, SetSnippet, SetLink, Routines, RunRoutine,
		StartCall, JoinCall, CallMenu, DeclineCall, LeaveCall, EndCall, MuteCall, Hush, GoAhead, Devices, TestDevices, Transcript, CallNotes, RunItems, PlaceItem, TickItem,
		EndMeetings, DeleteMeetings,
		Connect, StartWork, PlanWork, Ratify, FinishWork, Brief, Announce, CatchUp, Ledger, RunJob, Recall, Sessions, ShowSession, SteerSession, SendSession, Share,
		ToolRead, ToolSearch, ToolPost, ToolAsk, ToolTask, ToolList, Assignment, Heartbeat, PreEdit, SessionEvent,
		SSHOn, SSHOff, SSHList, SSHApprove, SSHRevoke, HookMake, HookList, HookRotate, HookRevoke, HookWakes, MakeLink, OpenLink, PassLink, WatchLinks, TellSelf,
		AppNew, AppInstall, AppList, AppEnable, AppDisable, AppReload, AppRemove, AppRun, AppTools, AppTool, ScriptAdd, ScriptList, ScriptRemove, ScriptRun,
		InstallService, RemoveService, Config, Doctor, Verify, Vacuum, Backup, Restore, ImportSlack, Export,
		WatchOverview, WatchConversation, WatchSheet, WatchAlerts, Picture, Pictures, ShowFile, Attachable, Attend, Seen, Drafts, KeepDraft, Dismiss, Complete, Ping, Shutdown,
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
	"space":      "Create, join and look after spaces, and name your folders for them",
	"team":       "Start, pick, turn off and forget this machine's teams",
	"machine":    "List and revoke your machines",
	"import":     "Bring in history from elsewhere",
	"session":    "Watch, steer and send coding sessions",
	"specialist": "Make specialists",
	"endpoint":   "Add and remove the servers of models, and give them keys",
	"model":      "Enable and disable models",
	"mcp-server": "Choose the MCP servers that your endpoints' agents may call",
	"ssh":        "Open the room from your phone, with no SSH server",
	"hook":       "Let CI and scripts post, by a webhook",
	"app":        "Make, install and run apps",
	"script":     "Use Raycast's script commands",
	"daemon":     "Run, stop or look at the daemon, which any command starts by itself",
	"agent":      "Set how an agent is run",
}
