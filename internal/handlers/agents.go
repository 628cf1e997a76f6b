package handlers

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) agentCommands() {
	list(s, api.Agents, func(c *call, in api.None) ([]api.Agent, error) {
		c.Staff.Look(false)
		rows, err := listAgents(c, in)
		for _, problem := range c.teams.Machine.Drivers.Problems() {
			c.hint("Note: %v.", problem)
		}
		if len(rows) == 0 {
			c.hint("The team has no agents. Each member's signed-in Claude Code and Codex are found on their daemon's PATH.")
		}
		return rows, err
	})
	stream(s, api.Ask, ask)
	list(s, api.Approvals, func(c *call, _ api.None) ([]api.Approval, error) { return approvals(c.Team), nil })
	list(s, api.Trust, trust)
	do(s, api.Untrust, untrust)
	do(s, api.Allow, allow)
	do(s, api.Deny, deny)
	do(s, api.Stop, stop)
}

func listAgents(c *call, _ api.None) ([]api.Agent, error) {
	if err := c.Agents.Roster.Check(c.ctx); err != nil {
		return nil, err
	}
	return agentRows(c.Team)
}

// warnIfAway tells the caller, and the thread, that a request waits for its agent's machine.
func (c *call) warnIfAway(request room.Event, agent room.Mention) {
	if agent.Device == c.Store.Device() || c.Mesh.Online()[agent.Device] {
		return
	}
	words := roster.NameOf(c.Store.Rules(), agent) + " is offline, and will start when its machine is back."
	c.hint("%s", words)
	err := c.Store.Update(func(tx *store.Tx) error {
		_, err := agents.Notice(tx, request, "waits "+request.ID.String(), room.Message{Text: words})
		return err
	})
	if err != nil {
		c.teams.Log.Warn("a request stands without the notice that its agent is offline", "why", err)
	}
}

func stop(c *call, in api.ThreadInput) error {
	m, err := c.inThread(in)
	if err != nil {
		return err
	}
	return c.Store.Update(func(tx *store.Tx) error {
		huddles, err := c.Huddles.Stop(tx, m.Event)
		turns := agents.Unfinished(tx, m.Event)
		switch {
		case err != nil:
		case len(turns) > 0:
			turns, err = agents.Cancel(tx, turns...)
		case huddles == 0:
			err = errors.New("no agent is at work in that thread that you may stop; `teamroom agents` shows who is")
		}
		for _, t := range turns {
			name := roster.NameOf(tx.Rules(), t.Agent)
			tx.After(func() { c.hint("Stopping %s.", name) })
		}
		return err
	})
}

func ask(c *call, in api.AskInput, give func(api.Answer)) error {
	agent, err := c.agentNamed(in.Agent)
	if err = cmp.Or(err, room.CheckText(in.Text)); err != nil {
		return err
	}
	name := roster.NameOf(c.Store.Rules(), agent)
	// On the name's line, a fence would not open and a table would not begin.
	gap := " "
	if strings.Contains(strings.TrimSpace(in.Text), "\n") {
		gap = "\n"
	}
	request, err := c.send(in.Where, room.Message{Text: "@" + name + gap + in.Text})
	if err != nil {
		return err
	}
	c.hint("Asked %s in %s, in thread %s.", name, api.Label(c.sent(request).Space), request.Root().Short())
	c.warnIfAway(request, agent)
	var told string
	shown := map[room.ID]bool{}
	return c.watch(func() (done bool, err error) {
		var turn agents.Turn
		var said talk.Message
		var row api.Message
		var interim []talk.Message
		err = c.Store.View(func(tx *store.Tx) error {
			turns := agents.Turns(tx, request)
			i := slices.IndexFunc(turns, func(t agents.Turn) bool { return t.Ask.ID == request.ID && t.Agent == agent })
			if i < 0 {
				return errors.New("the request was deleted")
			}
			turn = turns[i]
			done = turn.Outcome != "" && tx.Has(turn.Said)
			if turn.Started && turn.Outcome == "" {
				interim = wordsSince(tx, request, agent)
			}
			if m, ok := talk.Get(tx, turn.Said); ok {
				said, row = m, messageRow(tx, m)
			}
			if m, ok := talk.Get(tx, turn.LastWords); ok && m.Stream == request.Stream {
				row.Text = messageRow(tx, m).Text + "\n\n" + row.Text
			}
			return nil
		})
		for _, m := range interim {
			if !shown[m.ID] {
				shown[m.ID] = true
				c.hint("%s", m.Text)
			}
		}
		if err != nil || !done {
			if now := c.doing(name, request); now != told && now != "" {
				told = now
				c.hint("%s", now)
			}
			return false, err
		}
		switch why, _, _ := strings.Cut(row.Text, "\n"); {
		case row.ID.IsZero():
			return true, errors.New(name + " has ended its turn, but its words are held back or deleted")
		case turn.Outcome != agents.Answered:
			return true, errors.New(strings.Replace(why, "again here", "again with --thread "+request.Root().Short(), 1))
		case len(said.Files) > 0 && said.Files[0].Name == agents.AnswerFile:
			row.Text, err = c.fileText(said, 0)
		}
		give(api.Answer{Message: row})
		return true, err
	})
}

// wordsSince returns the newest of what an agent has posted in a request's thread after it.
func wordsSince(tx *store.Tx, request room.Event, agent room.Mention) []talk.Message {
	const newest = 10
	page, _ := talk.Page(tx, talk.Where{Space: request.Stream.Space, Thread: request.Root()}, nil, newest)
	return slices.DeleteFunc(page, func(m talk.Message) bool {
		return !m.Shown() || m.Person != agent.Person || m.Agent != agent.Agent || m.Clock <= request.Clock
	})
}

// doing says in a line what an agent is doing about a request.
func (c *call) doing(agent string, request room.Event) string {
	for _, a := range approvalRows(c.Team, c.Agents.Approvals.Waiting()) {
		if a.Agent == agent && a.Thread == request.Root() {
			return a.String() + "\nAnswer in the TUI, or with one of those commands."
		}
	}
	rows, _ := agentRows(c.Team)
	for _, row := range rows {
		for _, turn := range row.Turns {
			if row.Name == agent && turn.Thread == request.Root() {
				return strings.TrimSuffix(turn.Step, "…") + "…"
			}
		}
	}
	return ""
}
