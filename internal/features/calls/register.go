// Package calls has the commands, sheets and cards of calls, of their notes, and of meetings.
//
// The rules are in teamroom/calls and the packages under it. This package also gives those what they need of the team's
// agents, and gives the agents their jobs in a call (agents.go).
package calls

import (
	"log/slog"
	"path/filepath"

	"teamroom/agents"
	"teamroom/calls"
	"teamroom/calls/device"
	"teamroom/calls/notes"
	"teamroom/calls/speech"
	"teamroom/huddle"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	peers "teamroom/sync"
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Places caller.Places
	Mesh   *peers.Mesh
	Agents *agents.Agents
	// FoldHuddle returns the huddle that a message began, if it began one.
	FoldHuddle func(tx *store.Tx, message room.ID) (huddle.Huddle, bool)
	// Phone is the machine's, for all its teams.
	Phone *calls.Phone
	Log   *slog.Logger
}

// NewPhone returns the phone of a machine, whose speech programs run with env and keep their files under home.
func NewPhone(owner *settings.Settings, env proc.Env, home string) *calls.Phone {
	current := func() calls.Settings {
		config := owner.Config()
		return calls.Settings{
			Programs: speech.Programs{
				Env:         env,
				Folder:      filepath.Join(home, "data"),
				Models:      filepath.Join(home, "models"),
				Transcriber: config.Transcriber,
				Voice:       config.Voice,
				Vocabulary:  config.Vocabulary,
			},
			Microphone: config.Microphone,
			Speaker:    config.Speaker,
			Write:      config.WriteWords,
			Hands:      config.RaiseHands,
			Read:       config.ReadAgents,
		}
	}
	return &calls.Phone{Settings: current, Keep: device.Keep}
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	teamCalls := &calls.Calls{Phone: d.Phone, Store: d.Store, Net: d.Mesh, Crew: crew{}, Log: d.Log}
	dispatcher := notes.Dispatcher{Store: d.Store, Requests: requests{agents: d.Agents, composer: r.Composer(), foldHuddle: d.FoldHuddle}}
	writer := notesWriter{store: d.Store, calls: teamCalls, dispatcher: dispatcher, online: d.Mesh.Online}

	callCommands{store: d.Store, places: d.Places, calls: teamCalls}.register(r)
	callStatus{store: d.Store, calls: teamCalls}.register(r)
	deviceCommands{phone: d.Phone}.register(r)
	modelCommands{phone: d.Phone, catalogue: catalogue}.register(r)
	soundTrials{phone: d.Phone}.register(r)
	notesCommands{store: d.Store, places: d.Places, calls: teamCalls, agents: d.Agents, dispatcher: dispatcher, writer: writer}.register(r)
	meetingCommands{store: d.Store, calls: teamCalls, agents: d.Agents, writer: writer}.register(r)
	registerJobs(d.Agents, teamCalls)

	r.Busy.Add("a call", d.Phone.Busy)
	r.Topics.Add(string(peers.SpaceTopic), teamCalls.Hear)
	r.OnlineWorkers.Add("calls", teamCalls.Run)
	r.OnlineWorkers.Add("action items", dispatcher.Run)
}
