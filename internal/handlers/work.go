package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// workCommands show agents' turns, and take what they made.
func (s *Server) workCommands() {
	list(s, api.Queue, func(c *call, _ api.None) ([]api.Queued, error) { return store.Read(c.Store, queueRows) })
	do(s, api.Cancel, func(c *call, in api.CancelInput) error {
		return c.change(func(tx *store.Tx) (string, error) {
			open, rows := agents.Queue(tx), queueRows(tx)
			n, _ := strconv.Atoi(in.Number)
			if n < 1 || n > len(open) {
				return "", fmt.Errorf("the queue has no number %.20q; `teamroom queue` lists it", in.Number)
			}
			_, err := agents.Cancel(tx, open[n-1])
			return "Cancelled: " + strings.ReplaceAll(rows[n-1].String(), "\t", "  "), err
		})
	})
	do(s, api.HandOff, func(c *call, in api.HandOffInput) error {
		how := agents.HandOffAnswer(cmp.Or(in.How, string(agents.HandOffOnce)))
		if !slices.Contains([]agents.HandOffAnswer{agents.HandOffOnce, agents.HandOffAlways, agents.HandOffNo}, how) {
			return api.UsageError("give once, always or no")
		}
		return c.Store.Update(func(tx *store.Tx) error { return agents.AnswerHandOff(tx, in.ID, how) })
	})
	list(s, api.Trace, func(c *call, in api.ThreadInput) ([]api.Traced, error) {
		m, err := c.inThread(in)
		if err != nil {
			return nil, err
		}
		return store.Read(c.Store, func(tx *store.Tx) []api.Traced { return c.trace(tx, m.Event) })
	})
	one(s, api.Review, review)
	list(s, api.Touched, touched)
	one(s, api.ShowFile, showFile)
	one(s, api.Shell, shell)
	one(s, api.Debug, func(c *call, in api.AgentInput) (api.Text, error) {
		agent, err := c.agentNamed(in.Agent)
		log := c.Agents.Log(agent.Agent)
		if err == nil && agent.Device != c.Store.Device() {
			err = errors.New("an agent's log is on its own machine alone")
		} else if err == nil && log == "" {
			err = errors.New("it has had no turn since the daemon started")
		}
		return api.Text{Text: log}, err
	})
	one(s, api.Diff, diff)
	do(s, api.Land, land)
	one(s, api.PullRequest, pullRequest)
}

// inThread finds the message that is named, or else the open thread's first.
func (c *call) inThread(in api.ThreadInput) (m talk.Message, err error) {
	err = c.Store.View(func(tx *store.Tx) (err error) { m, err = c.inThreadOf(tx, in.ID); return err })
	return m, err
}

func review(c *call, in api.ReviewInput) (api.Sent, error) {
	agent, err := c.agentNamed(in.Agent)
	m, missing := c.inThread(in.ThreadInput)
	if err = cmp.Or(err, missing); err != nil {
		return api.Sent{}, err
	}
	var request room.Event
	err = c.Store.Update(func(tx *store.Tx) (err error) {
		words := room.Message{Text: "Review this branch, @" + roster.NameOf(tx.Rules(), agent) + "."}
		if request, err = tx.Write(room.Said.Draft(room.Header{Stream: m.Stream, Thread: m.Root()}, words).Keyed(c.Key)); err != nil {
			return err
		}
		return agents.Review(tx, request, agent)
	})
	if err == nil {
		c.Asker.WarnIfAway(c.Request, request, agent)
	}
	return c.sent(request), err
}

func queueRows(tx *store.Tx) (rows []api.Queued) {
	state, rows := tx.Rules(), []api.Queued{}
	for i, t := range agents.Queue(tx) {
		rows = append(rows, api.Queued{
			Number: i + 1, ID: t.Ask.ID, Agent: roster.NameOf(state, t.Agent), Asker: state.Handle(t.Ask.Person),
			Space: spaceName(state, t.Ask.Stream.Space, tx.Me().ID), Started: t.Started, Text: t.Words(tx),
		})
	}
	return rows
}

func (c *call) trace(tx *store.Tx, message room.Event) (rows []api.Traced) {
	turns := slices.DeleteFunc(agents.Turns(tx, message), c.Agents.Unseen)
	for _, t := range turns {
		row := api.Traced{
			ID: t.Ask.ID, Time: t.Ask.Said(), Agent: roster.NameOf(tx.Rules(), t.Agent), Asker: tx.Rules().Handle(t.Ask.Person), Task: t.Task.Title, Answer: t.Said,
			Outcome: cmp.Or(string(t.Outcome), "not ended"), Model: t.Model, Why: t.Why, Files: t.Files, Tokens: t.Tokens, Cost: t.Cost,
		}
		if answer, _ := talk.Get(tx, t.Said); answer.Stream == t.Ask.Stream {
			row.Commands = answer.Log
		}
		if i := slices.IndexFunc(turns[:len(rows)], func(before agents.Turn) bool { return !before.Said.IsZero() && before.Said == t.Ask.Target }); i >= 0 {
			row.From, row.Depth = rows[i].Agent, rows[i].Depth+1
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *sheet) traced() error {
	s.Title = "Trace"
	m, err := s.inThreadOf(s.tx, s.Of)
	if err != nil {
		return err
	}
	for _, t := range s.trace(s.tx, m.Event) {
		indent := strings.Repeat("· ", min(t.Depth, 6))
		s.Rows = append(s.Rows, api.SheetRow{Label: indent + t.Woke(), Value: ago(t.Time), Text: indent + t.Took(), Do: api.Go(api.Place{Space: m.Stream.Space, Thread: m.Root()}, t.Answer)})
		for _, line := range t.Details() {
			s.Rows = append(s.Rows, api.SheetRow{Text: indent + line})
		}
	}
	return s.orElse("No agent was asked in this thread.")
}

func diff(c *call, in api.ThreadInput) (api.Text, error) {
	m, err := c.inThread(in)
	if err != nil {
		return api.Text{}, err
	}
	var page []talk.Message
	var atWork bool
	err = c.Store.View(func(tx *store.Tx) error {
		page, _ = talk.Page(tx, talk.Where{Space: m.Stream.Space, Thread: m.Root()}, nil, readBatch)
		atWork = len(agents.Unfinished(tx, m.Event)) > 0
		return nil
	})
	if err != nil {
		return api.Text{}, err
	}
	// The answer that is named, or else the newest that has a diff.
	for _, answer := range slices.Backward(append(page, m)) {
		if i := slices.IndexFunc(answer.Files, func(f room.File) bool { return f.Name == workspace.DiffFile }); i >= 0 && (answer.Agent != "" || answer.Notice) {
			if atWork {
				c.hint("An agent is at work in that thread. This lacks what it has changed since this answer.")
			}
			diff, err := c.fileText(answer, i)
			return api.Text{Text: diff}, err
		}
	}
	if atWork {
		return api.Text{}, errors.New("an agent is still at work in that thread; its changes are shown once its turn ends, or you stop it")
	}
	return api.Text{}, errors.New("no agent has changed a file in that thread")
}

func (c *call) fileText(m talk.Message, index int) (string, error) {
	path, err := c.fetch(m, index)
	if err != nil {
		return "", err
	}
	raw, err := os.ReadFile(path)
	return string(raw), err
}

func (c *call) work(in api.ThreadInput) (work workspace.Work, where talk.Where, err error) {
	m, err := c.inThread(in)
	if err == nil {
		err = c.Store.View(func(tx *store.Tx) (err error) { work, err = c.Agents.WorkIn(tx, m.Event); return err })
	}
	return work, talk.Where{Space: m.Stream.Space, Thread: m.Root()}, err
}

// notice tells a thread what its owner did about its work.
func (c *call) notice(w talk.Where, words string, files ...room.File) error {
	d := room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread}, room.Message{Text: words, Notice: true, Files: files}).Keyed(c.Key)
	d.Insist = true // it is done, whatever the space's rules
	_, err := c.Store.Write(d)
	return err
}

func land(c *call, in api.ThreadInput) error {
	g, found, err := c.goalIn(in)
	if err != nil {
		return err
	}
	if found {
		return landGoal(c, g)
	}
	work, where, err := c.work(in)
	if err != nil {
		return err
	}
	warning, err := heldWarning(c, work)
	if err != nil {
		return err
	}
	if work.Shared {
		warning += "Others asked for the work on " + work.Tree.Branch + ". Once landed, its scripts, hooks and settings are your checkout's own. "
	}
	if err := c.confirmLanding(work.Tree, "", warning); err != nil {
		return err
	}
	landing, removed, err := work.Land(c.ctx)
	if err != nil {
		return err
	}
	words := landedWords(landing)
	if !removed {
		words += " " + work.WhyKept(c.ctx, landing)
	}
	c.hint("%s", words)
	return c.notice(where, fmt.Sprintf("Landed `%s` on `%s`.%s", work.Tree.Branch, landing.Onto, workspace.LandingNotes(landing)))
}

// landedWords is what the owner is told of a landing.
func landedWords(landing worktree.Landing) string {
	words := "Landed on " + landing.Onto + "." + workspace.LandingNotes(landing)
	if landing.Unfinished != nil {
		words += " " + text.Clip(landing.Unfinished.Error(), 300) + "."
	}
	return words
}

func pullRequest(c *call, in api.ThreadInput) (link api.Text, err error) {
	g, isGoal, err := c.goalIn(in)
	if err != nil {
		return link, err
	}
	work, where, err := c.work(in)
	tree, propose := work.Tree, work.Propose
	var held string
	if isGoal {
		tree, err = c.Goals.Result(c.ctx, g)
		work.Shared, propose = g.Ask.Person != c.Store.Me().ID, func(ctx context.Context) (string, error) { return c.Agents.Branches.Propose(ctx, tree) }
	} else if err == nil {
		held, err = heldWarning(c, work)
	}
	if err != nil {
		return link, err
	}
	n, err := tree.History().Unpushed(c.ctx, c.teams.Git)
	if err != nil {
		return link, err
	}
	if work.Shared || n > 0 || held != "" {
		err = c.confirm("%s%s%sPush it as yours?", held, text.When(work.Shared, "Others asked for the work on "+tree.Branch+". "),
			text.When(n > 0, "With the branch go "+text.Count(n, "commit", "commits")+" that it builds on, which origin lacks. "))
	}
	if err == nil {
		link.Text, err = propose(c.ctx)
	}
	if err != nil {
		return link, err
	}
	return link, c.notice(where, "Opened a pull request: "+link.Text)
}
