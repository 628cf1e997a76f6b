package api

// None is the input or the row of a command that has none.
type None struct{}

// Chapter is the commands of one topic of the help.
type Chapter struct {
	// Topic is the word that `teamroom help` takes, and Title says in a line what the commands are for.
	Topic, Title string
	Commands     []Definition
}

// Chapters holds every command, with the most needed first. One such as "status" comes before those such as "status set".
func Chapters() []Chapter {
	return []Chapter{
		{"messages", "Send, read, search, pin and react to messages", []Definition{
			Say, Read, Direct, Search, Edit, Delete, React, Forward, Get, Pin, Pins, Save, Saved, MarkRead, MarkUnread,
			Directs, CloseDirect, Later, Laters, Unlater, NewPoll, Vote, GIF, Preview,
		}},
		{"agents", "Ask agents, approve what they do, and set their limits", []Definition{
			Ask, Agents, Stop, Approvals, Allow, Deny, Approve, UseModel, UseEffort, Queue, Cancel, Log, Trace, Debug,
			Trust, Untrust, Always, Unalways, HandOff,
			AgentPause, AgentResume, AgentOnly, AgentOwnerOnly, AgentAnswerOnly, AgentWork, AgentRate, AgentFolder, AgentMove,
		}},
		{"work", "Review, fix and land agents' changes", []Definition{
			ListWork, Diff, AddComment, Fix, Review, Land, PullRequest, UpdateWork, Undo, Discard, Touched, Shell, Checkout, HandBack,
		}},
		{"spaces", "Create, join and manage spaces (channels)", []Definition{
			SpaceList, SpaceAdd, SpaceCreate, SpaceBrowse, SpaceJoin, SpaceLeave, SpaceInvite, SpaceRemove, SpaceRename,
			Topic, Purpose, Goal, Slow, Posting, Archive, Unarchive, SpaceClose, SpaceSetup, SpaceLend,
		}},
		{"teams", "Start, join, switch and leave teams", []Definition{
			Init, Invite, Join, Status, Teams, TeamUse, TeamCreate, TeamOff, TeamOn, Leave, TeamForget,
			ShowMailbox, MailboxOn, MailboxOff,
		}},
		{"people", "Members, guests, groups, permissions and machines", []Definition{
			Members, SetGroup, ListGroups, MakeAdmin, MakeMember, MakeGuest, Timeout, Kick, Switches, SetSwitch, Audit, Machines, Revoke,
		}},
		{"notifications", "Your inbox, status, muting and reminders", []Definition{
			Inbox, Summarise, SetStatus, ClearStatus, ShowProfile, GoAway, Back, Pause, Resume, Notify, Mute, Unmute, Follow, Unfollow,
			Remind, Reminders, Unremind,
		}},
		{"calls", "Voice calls, meetings, transcripts and notes", []Definition{
			StartCall, JoinCall, LeaveCall, MuteCall, CallMenu, DeclineCall, EndCall, Hush, GoAhead, Devices, TestDevices,
			CallModel, Transcript, CallNotes, RunItems, PlaceItem, TickItem, Meet, EndMeetings, DeleteMeetings,
		}},
		{"goals", "Have several agents work together on a goal", []Definition{
			Goals, Retry, Pick, Promote, SpaceAgents, SpaceLead, SpacePlan, SpaceAsk, SpaceMet, KeepGoing, SpaceShare, SpaceAdopt,
		}},
		{"specialists", "Named agents with their own duties and memory", []Definition{
			Setup, Specialists, SpecialistAdd, SpaceAnswering, Standup, Brainstorm, Points, Tally, Retro, Changes, Accept, Reject, Correct, Compact,
		}},
		{"models", "Use your own model servers and MCP servers", []Definition{
			EndpointAdd, EndpointKey, EndpointOffers, EndpointRemove, Models, ModelAdd, ModelRemove,
			Servers, ServerAdd, ServerImport, ServerOn, ServerOff, ServerRemove,
		}},
		{"sessions", "Connect and share the agent CLIs that you start yourself", []Definition{
			Connect, Sessions, ShowSession, SteerSession, SendSession, Share,
			StartWork, PlanWork, Ratify, FinishWork, Brief, Announce, CatchUp, Ledger, RunJob, Recall,
			ToolRead, ToolSearch, ToolPost, ToolAsk, ToolTask, ToolList, Assignment, Heartbeat, PreEdit, SessionEvent,
		}},
		{"personal", "Your snippets, routines and notes for your agents", []Definition{
			Self, SelfShow, SelfSet, SelfEdit, Snippets, SetSnippet, SetLink, Routines, RunRoutine,
		}},
		{"integrations", "Phone access over SSH, webhooks, links, apps and scripts", []Definition{
			SSHOn, SSHOff, SSHList, SSHApprove, SSHRevoke, HookMake, HookList, HookRotate, HookRevoke, HookWakes,
			MakeLink, OpenLink, PassLink, WatchLinks, TellSelf,
			AppNew, AppInstall, AppList, AppEnable, AppDisable, AppReload, AppRemove, AppRun, AppTools, AppTool,
			ScriptAdd, ScriptList, ScriptRemove, ScriptRun,
		}},
		{"maintenance", "Settings, checks, backups, import and the daemon", []Definition{
			Config, Doctor, Backup, Restore, ImportSlack, Export, Verify, Vacuum, InstallService, RemoveService,
			WatchOverview, WatchConversation, WatchSheet, WatchAlerts, Picture, Pictures, ShowFile, Attachable, Attend, Seen,
			Drafts, KeepDraft, FindDate, Star, Arrange, KeepSearch, MarkEach, ClearActivity, SeeActivity,
			Dismiss, Complete, Ping, Shutdown,
			WatchBoard, WatchReview, MarkViewed, ReviewedFile, ProjectPaths, AgentCommands, CheckAgentCommand, ListUndelivered,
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
	"space":      "Create, join and manage spaces, and link project folders to them",
	"team":       "Create, switch, turn off and forget teams",
	"machine":    "List and revoke your machines",
	"import":     "Import history from another app",
	"session":    "Watch, steer and send coding sessions",
	"specialist": "Create specialists",
	"endpoint":   "Add and remove model servers, and set their API keys",
	"model":      "Choose a thread's model, or enable your endpoints' models",
	"mcp-server": "Choose the MCP servers that your endpoints' agents may call",
	"ssh":        "Open the room from your phone, with no SSH server",
	"hook":       "Let CI and scripts post through webhooks",
	"app":        "Make, install and run apps",
	"script":     "Use Raycast's script commands",
	"daemon":     "Manage the background process, which any command starts for you",
	"agent":      "Pause, limit and move agents",
}
