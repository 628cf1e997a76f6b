// Package sessions has the commands about the coding sessions that people run by hand: listing and showing them (this file),
// sharing and steering them (share.go), sending one into a conversation (send.go), searching them (recall.go), and connecting
// the agents' CLIs to teamroom (connect.go). The rules are in agents/sessions and agents/connect.
package sessions

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/sessions"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/search"
	"teamroom/room/store"
	peers "teamroom/sync"
)

// replyTime is how long another machine is given to answer.
const replyTime = 10 * time.Second

// Deps is what the feature uses.
type Deps struct {
	Store     *store.Store
	Search    *search.Index
	Files     *blob.Files
	Net       sessions.Net
	Local     *sessions.Local
	Projects  *workspace.Projects
	Approvals *approval.Broker
	Places    caller.Places
	Access    caller.Access
	// Installation is the teamroom that `connect` gives to the agents.
	Installation Installation
	Log          *slog.Logger
}

type feature struct {
	Deps
	sharing *sessions.Sharing
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	f := feature{d, &sessions.Sharing{Local: d.Local, Store: d.Store, Net: d.Net, SpacesAt: d.spacesAt, Consent: d.askToSteer}}
	serve.List(r, api.Sessions, f.list)
	serve.List(r, api.ShowSession, f.show)
	serve.One(r, api.Share, f.share)
	serve.Stream(r, api.SteerSession, f.steer)
	serve.One(r, api.SendSession, d.send)
	serve.List(r, api.Recall, d.recall)
	serve.Do(r, api.Connect, d.connect)
	serve.One(r, api.SessionEvent, d.hearHook)

	r.AddSheet(api.SessionsSheet, serve.EverySecond, f.listSheet)
	r.AddSheet(api.SessionSheet, serve.EverySecond, f.sessionSheet)
	r.Menu(api.YouSheet).AddAt(30, "sessions", serve.FixedRow("Coding sessions", "view and share", api.Show(api.SessionsSheet, "")))
	r.Overview.Add("sessions", serve.Section(f.fillOverview))
	r.Completers.Add(string(api.OfSession), f.complete)

	r.Grants.AddAt(80, sessions.TermsTable(), serve.Grant{Name: "the sharing of your sessions", Review: api.Share.Name})
	r.Topics.Add(string(peers.TeamTopic), func(from room.DeviceID, _ room.Stream, data []byte) { f.sharing.Hear(from, data) })
	r.OnlineWorkers.Add("shared sessions", f.sharing.Run)
}

// spacesAt returns the spaces whose checkout or worktree holds a directory. If the store cannot be read, none does.
func (d Deps) spacesAt(dir string) []room.SpaceID {
	holding, err := store.Read(d.Store, func(tx *store.Tx) []room.SpaceID { return d.Projects.SpacesAt(tx, dir) })
	if err != nil {
		d.Log.Warn("cannot read the spaces' folders", "why", err)
	}
	return holding
}

// hearHook takes an event from a session's hook, and returns what its agent is to be told.
func (d Deps) hearHook(req *serve.Request, in api.SessionHook) (string, error) {
	agent, _ := proc.Of(in.PID)
	report := sessions.Report{Process: agent, Tmux: in.Tmux, Pane: in.Pane}
	return d.Local.Hear(sessions.Event{Name: in.Event, Session: req.Session, Report: report})
}

func (f feature) list(*serve.Request, api.None) ([]api.Session, error) {
	return f.sessionRows(f.sharing.Visible()), nil
}

func (f feature) fillOverview(_ *serve.Request, overview *api.Overview) error {
	overview.Sessions = f.sessionRows(f.sharing.Others())
	return nil
}

func (f feature) complete(*serve.Request, string) ([]string, error) {
	var ids []string
	for _, session := range f.sharing.Visible() {
		ids = append(ids, sessions.Short(session.ID))
	}
	return ids, nil
}

func (f feature) show(req *serve.Request, in api.SessionInput) ([]api.SessionTurn, error) {
	session, err := f.sharing.FindVisible(in.ID)
	if err != nil {
		return nil, err
	}
	stopWatching := f.sharing.Open(session.ID)
	defer stopWatching()

	var turns []sessions.Turn
	err = f.await(req, session.ID, replyTime, func(now sessions.Shared) bool {
		turns = now.Turns
		return turns != nil
	})
	if err != nil {
		return nil, err
	}
	var rows []api.SessionTurn
	for _, turn := range turns {
		rows = append(rows, turnRow(turn))
	}
	return rows, nil
}

// await calls isDone with a session now and after every change, and each time sends what that queued.
func (f feature) await(req *serve.Request, id string, patience time.Duration, isDone func(sessions.Shared) bool) error {
	ctx, cancel := context.WithTimeoutCause(req.Context, patience, errors.New("its machine does not answer"))
	defer cancel()
	return f.Store.Changed().Until(ctx, func() (bool, error) {
		session, err := f.sharing.FindVisible(id)
		if err != nil {
			return false, err
		}
		if session.State == sessions.Away {
			return false, errors.New("its machine is out of reach")
		}
		done := isDone(session)
		return done, req.Flush()
	})
}

func (d Deps) sessionRows(all []sessions.Shared) []api.Session {
	var rows []api.Session
	for _, session := range all {
		rows = append(rows, d.sessionRow(session.Card, session.Owner))
	}
	return rows
}

func (d Deps) sessionRow(card sessions.Card, owner room.PersonID) api.Session {
	return api.Session{
		ID:     card.ID,
		Short:  sessions.Short(card.ID),
		Owner:  d.Store.Rules().Handle(owner),
		Agent:  card.Agent,
		Title:  card.Title,
		State:  string(card.State),
		Step:   card.Step,
		Branch: card.Branch,
		Folder: card.Folder,
	}
}

func turnRow(turn sessions.Turn) api.SessionTurn {
	// JSON gives an empty list of steps, and never null.
	steps := append([]string{}, turn.Steps...)
	return api.SessionTurn{Time: turn.Time, Ask: turn.Ask, Steps: steps, Answer: turn.Answer}
}
