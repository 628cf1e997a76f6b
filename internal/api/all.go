package api

// None is the input or the row of a command that has none.
type None struct{}

// Chapter is the commands under one heading of the help.
type Chapter struct {
	Title    string
	Commands []Definition
}

// Chapters holds every command, in the order of the help.
func Chapters() []Chapter {
	return []Chapter{
		{"You and your teams", []Definition{
			Init, Status, SetStatus, ClearStatus, Invite, Join, Leave, Teams, TeamCreate, TeamUse, TeamOff, TeamOn, TeamForget,
		}},
		{"Messages", []Definition{
			Say, Read, Edit, Delete, React, Pin, Pins, Save, Saved, MarkRead, MarkUnread, Direct, Directs, CloseDirect, Meet,
			Search, Inbox, Forward, NewPoll, Vote, Get, GIF, Preview,
		}},
		{"Presence and reminders", []Definition{
			GoAway, Back, Pause, Resume, Notify, Mute, Unmute, Follow, Unfollow, Remind, Reminders, Unremind, Later, Laters, Unlater,
		}},
		{"Spaces", []Definition{
			SpaceCreate, SpaceAdd, SpaceList, SpaceBrowse, SpaceJoin, SpaceLeave, SpaceInvite, SpaceRemove, SpaceRename, SpaceClose,
			Purpose, Topic, Goal, Slow, Posting, Archive, Unarchive,
		}},
		{"People", []Definition{
			Members, Kick, MakeAdmin, MakeMember, MakeGuest, Timeout, SetGroup, ListGroups, Switches, SetSwitch, Audit, Machines, Revoke,
		}},
		{"Agents", []Definition{
			Agents, Ask, Approve, AgentMove,
			Approvals, Allow, Deny, Trust, Untrust, Always, Unalways, HandOff, Stop, Queue, Cancel,
			ListWork, Trace, Log, Debug, Diff, Review, AddComment, Fix, Touched, Shell,
			Land, PullRequest, Undo, UpdateWork, Discard, Checkout, HandBack,
			UseModel, UseEffort,
			AgentPause, AgentResume, AgentOwnerOnly, AgentOnly, AgentAnswerOnly, AgentWork, AgentRate, AgentFolder, SpaceSetup, SpaceLend,
		}},
		{"Agents together", []Definition{
			Goals, Retry, Pick, Promote, SpaceAgents, SpaceLead, SpacePlan, SpaceAsk, SpaceMet, KeepGoing, SpaceShare, SpaceAdopt,
		}},
		{"Specialists and models", []Definition{
			Setup, Specialists, SpecialistAdd, SpaceAnswering, Standup, Brainstorm, Points, Tally, Retro, Changes, Accept, Reject, Correct, Compact,
			EndpointAdd, EndpointKey, EndpointOffers, EndpointRemove, Models, ModelAdd, ModelRemove, Servers, ServerAdd, ServerImport, ServerOn, ServerOff, ServerRemove,
		}},
		{"Your own files", []Definition{
			Self, SelfShow, SelfSet, SelfEdit, Snippets, SetSnippet, SetLink, Routines, RunRoutine,
		}},
		{"Calls", []Definition{
			StartCall, JoinCall, CallMenu, DeclineCall, LeaveCall, EndCall, MuteCall, Hush, GoAhead, Devices, TestDevices, Transcript, CallNotes, RunItems, PlaceItem, TickItem,
			EndMeetings, DeleteMeetings,
		}},
		{"The agent in the next pane", []Definition{
			Connect, StartWork, PlanWork, Ratify, FinishWork, Brief, Announce, CatchUp, Ledger, RunJob, Recall, Sessions, ShowSession, SteerSession, SendSession, Share,
			ToolRead, ToolSearch, ToolPost, ToolAsk, ToolTask, ToolList, Assignment, Heartbeat, PreEdit, SessionEvent,
		}},
		{"From outside", []Definition{
			SSHOn, SSHOff, SSHList, SSHApprove, SSHRevoke, HookMake, HookList, HookRotate, HookRevoke, HookWakes, MakeLink, OpenLink, PassLink, WatchLinks, TellSelf,
			AppNew, AppInstall, AppList, AppEnable, AppDisable, AppReload, AppRemove, AppRun, AppTools, AppTool, ScriptAdd, ScriptList, ScriptRemove, ScriptRun,
		}},
		{"Upkeep", []Definition{
			InstallService, RemoveService, Config, Doctor, Verify, Vacuum, Backup, Restore, ImportSlack, Export,
			WatchOverview, WatchConversation, WatchSheet, WatchAlerts, Picture, Pictures, ShowFile, Attachable, Attend, Seen, Drafts, KeepDraft, Dismiss, Complete, Ping, Shutdown,
			WatchBoard, WatchReview, MarkViewed, ReviewedFile, ProjectPaths, AgentCommands, CheckAgentCommand,
		}},
	}
}

// All lists every command.
func All() (all []Definition) {
	for _, chapter := range Chapters() {
		all = append(all, chapter.Commands...)
	}
	return all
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
	"model":      "Choose a thread's model, and enable and disable those of your endpoints",
	"mcp-server": "Choose the MCP servers that your endpoints' agents may call",
	"ssh":        "Open the room from your phone, with no SSH server",
	"hook":       "Let CI and scripts post, by a webhook",
	"app":        "Make, install and run apps",
	"script":     "Use Raycast's script commands",
	"daemon":     "Run, stop or look at the daemon, which any command starts by itself",
	"agent":      "Set how an agent is run",
}
