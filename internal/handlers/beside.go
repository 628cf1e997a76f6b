package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/connect"
	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/sandbox"
	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// besideCommands serve the agent in the next pane.
func (s *Server) besideCommands() {
	do(s, api.Connect, connectAgents)
	list(s, api.RunJob, runJob)
	list(s, api.Recall, recall)
	one(s, api.SessionEvent, func(c *call, in api.SessionHook) (string, error) {
		agent, _ := proc.Of(in.PID)
		return c.teams.Sessions.Hear(sessions.Event{Name: in.Event, Session: c.Session, Report: sessions.Report{Process: agent, Tmux: in.Tmux, Pane: in.Pane}})
	})
}

func connectAgents(c *call, in api.ConnectInput) error {
	plan := connect.Plan{Env: c.environment(), Self: driver.Self{Program: c.teams.Program}, Undo: in.Undo, Warn: func(words string) { c.hint("%s", words) }}
	if program, err := c.lastingProgram(); err == nil {
		plan.Self.Program = program
	} else if !in.Undo {
		return err
	}
	if plan.Env.Get("TEAMROOM_HOME") != "" {
		plan.Self.Env = []string{"TEAMROOM_HOME=" + c.teams.Home}
	}
	plan.Project, _ = git.Checkout(c.Dir)
	installed, changes, err := plan.Changes()
	switch {
	case err != nil:
		return err
	case installed == nil && !in.Undo:
		return errors.New("none of claude, codex and gemini is on your PATH")
	case changes == nil:
		c.hint("Nothing needs to change.")
		return nil
	}
	var diffs []string
	for _, change := range changes {
		diffs = append(diffs, change.Path+driver.Changed(change.Old, change.New))
	}
	if err := c.confirmShown("Change "+text.Count(len(changes), "file", "files")+" so?", diffs...); err != nil {
		return err
	}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			return err
		}
		c.hint("Changed %s.", change.Path)
	}
	if !in.Undo {
		here, err := store.Read(c.Store, c.ownSpace)
		if err != nil {
			return err
		}
		c.hint("Connected %s. Restart any that is running.%s", strings.Join(installed, ", "),
			text.When(here.IsZero(), " An agent sees the space of its folder; `teamroom space add NAME .` in a project makes one."))
	}
	return nil
}

func jobRow(j jobs.Job) api.Job {
	row := api.Job{ID: j.ID, Command: j.Line(), Began: j.Began, State: "running", Seconds: cmp.Or(j.Ended, time.Now()).Sub(j.Began).Seconds(), Output: j.Output}
	if j.Cut {
		row.State = "stopped"
	} else if !j.Ended.IsZero() {
		row.State, row.Exit = "ended", &j.Exit
	}
	return row
}

func runJob(c *call, in api.JobInput) (rows []api.Job, err error) {
	j := jobs.Job{ID: room.ID(room.Hash("job", []byte(c.Key))).Short(), Command: in.Command, Wake: text.Clip(in.Wake, sessions.MaxSteer), Dir: c.path(in.Dir)}
	if c.turn != nil {
		j.Turn = jobs.Turn{Message: c.turn.Origin(), Agent: c.agent()}
		j.By = c.turn.Session
	} else if c.agent() != "" {
		j.By = cmp.Or(c.session(), c.agent()+" in "+c.Dir)
	}
	if in.List || in.Stop != "" {
		all, err := store.Read(c.Store, jobs.All)
		if err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(known jobs.Job) bool { return j.By != "" && known.By != j.By })
		if in.Stop != "" {
			return nil, c.stopJob(all, in.Stop)
		}
		for _, known := range all {
			rows = append(rows, jobRow(known))
		}
		return rows, nil
	} else if len(in.Command) == 0 {
		return nil, api.UsageError("give a command to run, or --list")
	}
	told, asked := "You will be notified when it ends.", driver.Permission{Tool: "Shell", Title: driver.RunCommand}
	switch to := cmp.Or(in.To, "self"); {
	case c.lent() && (to != "self" || !driver.Inside(c.turn.Tree, j.Dir)):
		return nil, errors.New("this turn may run a command only in its worktree, and for itself")
	case to == "none":
		j.Turn = jobs.Turn{}
	case to != "self":
		session, err := c.teams.Sessions.Find(to)
		if err != nil {
			return nil, err
		}
		j.Turn, j.Session, told = jobs.Turn{}, session.ID, "That session will be told when it ends."
		// Its words go in as a prompt, so they are shown, and never allowed always.
		asked.Title, asked.Detail = "Run a command, and then prompt a coding session", fmt.Sprintf("\n\nThen %q, in %s, is told: %s", text.Clip(session.Title, 40), session.Folder, j.Wake)
	case c.turn != nil && c.turn.Isolated():
		return nil, errors.New("this turn cannot be taken up again, so run the command in your own shell")
	case c.turn != nil || c.session() != "":
		j.Session, told = c.session(), "You will be told when it ends, so end your turn now."
	case c.agent() != "":
		told = "Your session is not known, so your owner will be notified when it ends."
	}
	env := c.environment()
	var box *sandbox.Box
	if c.agent() != "" {
		// The owner is shown no variable, so an agent sets none. With a token of no turn, the command cannot act as the owner.
		if env = c.teams.Keyless(); c.lent() {
			env = driver.Plain(env)
		}
		guard, err := c.turn.GitEnv(c.ctx)
		if err != nil {
			return nil, err
		}
		env = env.With(guard...).With(proc.TurnVariable + "=none")
		line := j.Line()
		if c.turn == nil || j.Dir != c.turn.Tree {
			line = "cd " + shellquote.Join(j.Dir) + " && " + line
		}
		asked.Detail = line + asked.Detail
		box, err = c.turn.OpenSandbox(c.ctx, j.Mark(), proc.TurnVariable+"=none")
		if err != nil {
			return nil, err
		}
		asked.Sandbox = driver.Turn{Sandbox: box}.Held()
		if err := c.permit(asked); err != nil {
			if box != nil {
				err = errors.Join(err, box.Close())
			}
			return nil, err
		}
	}
	if j, err = c.Jobs.Start(j, env, box); err == nil {
		c.hint("%s", told)
	}
	return []api.Job{jobRow(j)}, err
}

func (c *call) stopJob(all []jobs.Job, typed string) error {
	missing := fmt.Errorf("no command has the id %.20q; `teamroom run --list` shows them", typed)
	job, err := room.FindByID(all, typed, func(j jobs.Job) string { return j.ID }, missing)
	if err != nil {
		return err
	}
	return c.told(c.Jobs.Stop(job.ID), "Stopped it.")
}

const recallTime, maxRecalled = 14 * 24 * time.Hour, 20

// recall searches the spaces that the caller sees, and the coding sessions in their folders.
func recall(c *call, in api.RecallInput) (rows []api.Memory, err error) {
	if c.lent() {
		return nil, errors.New("recall is for your owner's own turns")
	} else if (in.Query == "") == (in.Open == "") {
		return nil, api.UsageError("give either words, or --open with an entry's id")
	}
	if in.Everywhere && c.agent() != "" {
		return nil, errors.New("an agent recalls only its project; its owner can run `teamroom recall --everywhere`")
	}
	spaces, err := store.Read(c.Store, c.visible)
	if err != nil {
		return nil, err
	}
	sees := func(id room.SpaceID) bool {
		return slices.ContainsFunc(spaces, func(s rules.Space) bool { return s.ID == id })
	}
	covers := func(dir string) bool { return in.Everywhere || slices.ContainsFunc(c.SpacesAt(dir), sees) }
	since, wanted := time.Now().Add(-recallTime), strings.Fields(strings.ToLower(strings.ReplaceAll(in.Query, `"`, "")))
	session, at, ofSession := strings.Cut(in.Open, "@")
	if in.Open == "" || ofSession {
		c.teams.Sessions.Recall(since, session, covers, func(s sessions.Card, t sessions.Turn) bool {
			id, whole := strconv.FormatInt(t.Time.UnixMilli(), 36), turnRow(t).String()
			lower := strings.ToLower(whole)
			if ofSession && id == at || !ofSession && !slices.ContainsFunc(wanted, func(w string) bool { return !strings.Contains(lower, w) }) {
				rows = append(rows, api.Memory{ID: sessions.Short(s.ID) + "@" + id, Time: t.Time, Where: s.Agent + " in " + s.Folder, Text: strings.TrimSpace(whole)})
			}
			return c.ctx.Err() == nil
		})
	}
	err = c.Store.View(func(tx *store.Tx) (err error) {
		var found []talk.Message
		if m, missing := talk.Find(tx, in.Open); in.Open == "" {
			found, err = c.searchIn(tx, spaces, in.Query, maxQuoted)
		} else if missing == nil && m.Shown() && sees(m.Stream.Space) {
			found = append(found, m)
		}
		for _, m := range found {
			if m.Said().After(since) {
				rows = append(rows, api.Memory{ID: m.ID.Short(), Time: m.Said(), Where: m.Author(tx.Rules()) + " in " + label(tx, m.Stream.Space), Text: m.Text})
			}
		}
		return err
	})
	if rows == nil && in.Open != "" {
		return nil, fmt.Errorf("your last 14 days have no entry %.30q", in.Open)
	} else if rows == nil && err == nil {
		c.hint("Your last 14 days have nothing with those words.")
	}
	slices.SortFunc(rows, func(a, b api.Memory) int { return b.Time.Compare(a.Time) })
	rows = rows[:min(len(rows), maxRecalled)]
	for i := range rows {
		if in.Open == "" {
			rows[i].Text = text.Clip(rows[i].Text, 200)
		}
	}
	return rows, err
}
