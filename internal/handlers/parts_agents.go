package handlers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) agentParts() {
	t, machine := s.team, s.teams.Machine
	s.agentCommands()
	s.lendingCommands()
	s.workCommands()
	do(s, api.AgentMove, moveAgent)

	s.AddSheet(api.AgentSheet, serve.OnChange, func(sheet *serve.Sheet) error { return sheet.AddMenu(api.AgentSheet) })
	s.Menu(api.AgentSheet).AddAt(20, "agent", s.stored((*sheet).aboutAgent))
	s.AddSheet(api.TraceSheet, serve.OnChange, s.stored((*sheet).traced))
	s.AddSheet(api.TouchedFileSheet, serve.OnChange, s.stored((*sheet).touchedFile))
	s.AddSheet(api.TouchedSheet, serve.Never, s.slow((*sheet).touchedFiles))
	s.Menu(api.SpaceSheet).AddAt(80, "agents", s.stored((*sheet).agentsOfSpace))
	s.Menu(api.PersonSheet).AddAt(40, "agents", s.stored((*sheet).agentsOfPerson))
	s.Menu(api.PeopleSheet).AddAt(20, "agents", s.stored((*sheet).allAgents))
	s.Menu(api.OpenSheet).AddAt(30, "work", s.stored((*sheet).workOfMessage))

	s.Cards.AddAt(20, "agents", t.Agents.Cards)
	s.Busy.Add("turns", machine.Busy)
	s.section(0, "agents", func(c *call, o *api.Overview) (err error) {
		o.Agents, err = agentRows(c.Team)
		return err
	})
	s.Status.AddAt(10, "agents", func(req *serve.Request, r *api.Report) (err error) {
		if r.Agents, err = listAgents(s.call(req), api.None{}); err != nil {
			return err
		}
		r.Approvals = approvals(t)
		r.Queue, err = store.Read(t.Store, queueRows)
		return err
	})
	s.TeamGlance.Add("approvals", func(g *api.Glance) error {
		g.Approvals += len(approvals(t))
		return nil
	})
	s.Inbox.Add("approvals", func() (items []api.InboxItem) {
		waiting := t.Agents.Approvals.Waiting()
		for i, a := range approvalRows(t, waiting) {
			items = append(items, api.InboxItem{
				Reason: "approval", ID: a.ID, Space: a.Space, Thread: a.Thread, Author: a.Agent, Text: a.Detail, Time: waiting[i].Since, Unread: true,
				Open: api.OpenCard(a.ID),
			})
		}
		return items
	})
	s.complete(api.OfAgent, func(c *call) (names []string) {
		all, _ := agentRows(c.Team)
		for _, a := range all {
			names = append(names, "@"+strings.Replace(a.Name, room.AgentMark, ".", 1))
		}
		return names
	})
	s.complete(api.OfApproval, func(c *call) (names []string) {
		for _, a := range c.Agents.Approvals.Waiting() {
			names = append(names, a.ID)
		}
		return names
	})

	s.BeforeSend.Add("agents", func(req *serve.Request, words string) error { return t.Agents.CheckFor(req.Context, talk.Names(words)) })
	s.SendHooks.AddAt(compose.ResolveNames, "names", func(tx *store.Tx, out *compose.Outgoing) error {
		named, err := t.Agents.Address(tx, out.Where, out.Message.Text)
		out.Message.Mentions, out.Message.Calls = named.Mentions, named.Calls
		return err
	})
	s.AfterSend.Add("agents", func(req *serve.Request, e room.Event, sent *api.Sent) {
		message, _ := room.Said.Read(e)
		for _, m := range message.Mentions {
			if m.Agent != "" {
				sent.Asked = append(sent.Asked, roster.NameOf(t.Store.Rules(), m))
				if !agents.Together(e) {
					t.Asker.WarnIfAway(req, e, m)
				}
			}
		}
	})

	s.Grants.AddAt(20, "agents.trust", serve.Grant{Name: "trust in teammates", Review: "trust"})
	s.Grants.AddAt(30, "agents.always", serve.Grant{Name: "standing approvals", Review: "always"})
	s.Grants.AddAt(40, "agents.allowed", serve.Grant{Name: "allowed tasks"})
	s.Grants.AddAt(50, "agents.leaves", serve.Grant{Name: "accepted hand-offs"})
	s.Grants.AddAt(60, "agents.folders", serve.Grant{Name: "spaces' folders", Review: "space list"})
	s.Grants.AddAt(70, "agents.setups", serve.Grant{Name: "what lent turns may use", Review: "space lend"})

	s.QuickChecks.AddAt(10, "agents", serve.Faults("agents", func(context.Context) []error { return machine.Drivers.Problems() }))
	s.QuickChecks.AddAt(20, "folders", serve.Faults("folders", t.Agents.Projects.LostFolders))
	s.Checks.AddAt(30, "agents", s.checkAgents)
}

func (s *Server) checkAgents(ctx context.Context, tell func(api.Finding)) {
	machine := s.teams.Machine
	machine.Drivers.Recheck(ctx)
	_ = s.team.Agents.Roster.Check(ctx) // a failure to save shows in any command that writes
	for _, name := range machine.Drivers.Working() {
		tell(api.Finding{Level: api.Fine, Check: "agents", Text: name + " is signed in"})
	}
	if missing := machine.Drivers.NotFound(); len(missing) > 0 {
		tell(api.Finding{Level: api.Warning, Check: "agents", Text: "no agent was found (looked for " + strings.Join(missing, ", ") + "); install one, or put its folder on the PATH, " +
			"then run `teamroom daemon stop`. To only chat, run `teamroom config agents none`"})
	}
	if len(machine.Drivers.Working())+len(s.teams.Models.Get().All()) > 0 {
		if err := machine.CheckSandbox(ctx); err != nil {
			tell(api.Finding{Level: api.Warning, Check: "sandbox", Text: err.Error()})
		} else {
			tell(api.Finding{Level: api.Fine, Check: "sandbox", Text: "it starts"})
		}
	}
}

func (s *sheet) agentRow(a api.Agent) {
	s.row(a.Name, cmp.Or(a.Step, string(a.State)), api.Show(api.AgentSheet, a.Name))
}

func (s *sheet) agentsOfSpace() error {
	space, err := spaceNamed(s.tx.Rules(), s.Of)
	s.heading("Agents")
	for _, a := range s.agents {
		if slices.Contains(s.tx.Rules().Handles(s.tx.Rules().PeopleIn(space.ID)), a.Owner) {
			s.agentRow(a)
		}
	}
	return err
}

func (s *sheet) agentsOfPerson() error {
	p, err := anyone(s.tx.Rules(), s.Of)
	for _, a := range s.agents {
		if a.Owner == p.Handle {
			s.agentRow(a)
		}
	}
	return err
}

func (s *sheet) allAgents() error {
	if len(s.agents) > 0 {
		s.heading("Agents")
	}
	for _, a := range s.agents {
		s.agentRow(a)
	}
	return nil
}

func (s *sheet) workOfMessage() error {
	found, err := talk.Find(s.tx, s.Of)
	if err != nil {
		return err
	}
	if m := messageRow(s.tx, found); slices.ContainsFunc(m.Files, func(f api.File) bool { return f.Name == workspace.DiffFile }) && m.ByAgent() {
		s.row("See the diff", "", api.Do(api.Diff.Name, s.Of))
		if found.Device == s.tx.Device() {
			s.workRows(s.Of)
		}
	}
	return nil
}
