package team

import (
	"teamroom/agents"
	"teamroom/agents/choice"
	"teamroom/agents/ledger"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/internal/presence"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// feature is an entry of the list of features.
type feature struct {
	// views are its indexes. They are apart from the rest, as a store needs them before it can open.
	views []store.View
	// start is called once for the machine, and makes what the feature shares among the teams.
	start func(*Set) registrar
}

// registrar calls a feature's Register with its dependencies. It is called for each team, as that opens.
type registrar func(*serve.Registry, *Team)

// features is the one list of features. To add a feature, add a line here, with a function in a file beside this one.
// Views are kept in this order, so one that reads another comes after it.
func features() []feature {
	return []feature{
		{start: startBackup},
		{start: startTeams},
		{start: startPeople},
		{start: startSpaces},
		{start: startTalk},
		{start: startDelivery},
		{start: startPolls},
		{start: startFiles},
		{start: startLinks},
		{start: startNotify},
		{start: startQuiet},
		{start: startConfig},
		{start: startSelf},
		{start: startSlack},
		{start: startExport},
		{start: startService},
		{start: startAwake},
		{start: startAdvice},
		{start: startDoctor},
		{start: startSecrets},
		{start: startWebhooks},
		{start: startSSH},
		{start: startApps},
		{start: startScripts},
		{start: startAgents, views: []store.View{agents.View()}},
		{start: startChoice, views: []store.View{choice.View()}},
		{start: startWork},
		{start: startPresence, views: []store.View{presence.View(), presence.ProfileView()}},
		{start: startReminders, views: []store.View{schedule.View()}},
		{start: startCalls, views: []store.View{calls.View(), notes.View()}},
		{start: startLedger, views: []store.View{ledger.View()}},
		{start: startSessions},
		{start: startJobs},
		{start: startTools},
		{start: startModels},
		{start: startGoals, views: huddleViews()},
		{start: startBoard, views: boardViews()},
		{start: startReview},
		{start: startSpecialists},
		{start: startWriting},
		{start: startSummary},
		{start: startMailbox, views: mailbox.Views()},
	}
}
