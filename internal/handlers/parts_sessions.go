package handlers

import (
	"context"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	peers "teamroom/sync"
)

func (s *Server) sessionParts() {
	t := s.team
	s.ledgerCommands()
	s.planCommands()
	s.toolCommands()
	s.sessionCommands()
	s.besideCommands()

	s.AddSheet(api.SessionsSheet, serve.EverySecond, s.slow((*sheet).sessionList))
	s.AddSheet(api.SessionSheet, serve.EverySecond, s.slow(func(s *sheet) error {
		if s.IsFirst {
			found, _ := s.sessionNamed(s.Of)
			context.AfterFunc(s.ctx, s.Sharing.Open(found.ID))
		}
		return s.sessionTurns()
	}))
	s.Menu(api.YouSheet).AddAt(30, "sessions", serve.FixedRow("Coding sessions", "and who sees yours", api.Show(api.SessionsSheet, "")))
	s.Menu(api.SpaceSheet).AddAt(30, "brief", func(s *serve.Sheet) error {
		s.Row("Brief", "open work and decisions", api.Do(api.Brief.Name, "--space="+s.Of))
		return nil
	})
	s.section(0, "sessions", func(c *call, o *api.Overview) error {
		o.Sessions = c.sessionRows(c.Sharing.Others())
		return nil
	})
	s.Status.AddAt(40, "decisions", func(req *serve.Request, r *api.Report) (err error) {
		r.Decisions, err = store.Read(t.Store, s.call(req).decisionRows)
		return err
	})
	s.complete(api.OfSession, func(c *call) (names []string) {
		for _, s := range c.sessionRows(c.allSessions()) {
			names = append(names, s.Short)
		}
		return names
	})
	s.Busy.Add("commands", t.Jobs.Busy)
	s.Grants.AddAt(80, "sessions.terms", serve.Grant{Name: "the sharing of your sessions", Review: "share"})
	s.Topics.Add(string(peers.TeamTopic), func(from room.DeviceID, _ room.Stream, data []byte) { t.Sharing.Hear(from, data) })
	s.OnlineWorkers.Add("shared sessions", t.Sharing.Run)
	s.OnlineWorkers.Add("commands", t.Jobs.Run)
	s.OnlineWorkers.Add("the ledger's mirrors", t.Ledger.KeepMirrors)
	s.AddOnlineFollower(ledger.Follower(agents.Speaker))
}
