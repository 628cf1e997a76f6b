// Package jobs has the command `run`, by which the daemon runs a long command for the owner or for an agent.
// What a caller may run, and who hears of its end, is decided in agents/jobs.
package jobs

import (
	"cmp"
	"fmt"
	"log/slog"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/sandbox"
	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Agents   *agents.Agents
	Access   caller.Access
	Sessions *sessions.Local
	// OutputFolder holds the commands' output.
	OutputFolder string
	// Env is the daemon's environment, and Keyless returns that less the endpoints' keys.
	Env     proc.Env
	Keyless func() proc.Env
	Log     *slog.Logger
}

type feature struct {
	Deps
	runner *jobs.Jobs
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	f := feature{d, &jobs.Jobs{Log: d.Log, Store: d.Store, Folder: d.OutputFolder, Ended: d.jobEnded}}
	d.Agents.RegisterJob(wakeTask, agents.Job{Kind: driver.Yours, Aimed: true, Brief: wakePrompt})

	serve.List(r, api.RunJob, f.run)
	r.Busy.Add("commands", f.runner.Busy)
	r.OnlineWorkers.Add("commands", f.runner.Run)
}

func (f feature) run(req *serve.Request, in api.JobInput) ([]api.Job, error) {
	asker := f.callerOf(req)
	switch {
	case in.Stop != "":
		return nil, f.stop(req, asker, in.Stop)
	case in.List:
		return f.list(asker)
	case len(in.Command) == 0:
		return nil, api.UsageError("give a command to run, or --list")
	}
	return f.start(req, asker, in)
}

func (f feature) callerOf(req *serve.Request) jobs.Caller {
	asker := jobs.Caller{Agent: caller.Agent(req), Session: caller.Session(req, f.Sessions), Dir: req.Dir}
	if turn := caller.Turn(req); turn != nil {
		asker.Turn = &jobs.CallingTurn{
			Origin: turn.Origin(), Tree: turn.Tree, Conversation: turn.Session, Lent: caller.IsLent(req), Isolated: turn.Isolated(),
		}
	}
	return asker
}

func (f feature) start(req *serve.Request, asker jobs.Caller, in api.JobInput) ([]api.Job, error) {
	order := jobs.Order{Key: req.Key, Command: in.Command, Dir: req.Path(in.Dir), Wake: in.Wake, To: in.To}
	plan, err := asker.Plan(order, f.Sessions.Find)
	if err != nil {
		return nil, err
	}

	env := caller.Environment(req, f.Env)
	var box *sandbox.Box
	if asker.Agent != "" {
		permit := func(permission driver.Permission) error { return f.Access.Permit(req, permission) }
		env, box, err = plan.Confine(req.Context, f.Keyless(), caller.Turn(req), permit)
		if err != nil {
			return nil, err
		}
	}

	job, err := f.runner.Start(plan.Job, env, box)
	if err != nil {
		return nil, err
	}
	req.Hint(plan.Promise)
	return []api.Job{jobRow(job)}, nil
}

func (f feature) list(asker jobs.Caller) ([]api.Job, error) {
	own, err := store.Read(f.Store, asker.Jobs)
	if err != nil {
		return nil, err
	}
	var rows []api.Job
	for _, job := range own {
		rows = append(rows, jobRow(job))
	}
	return rows, nil
}

func (f feature) stop(req *serve.Request, asker jobs.Caller, typed string) error {
	own, err := store.Read(f.Store, asker.Jobs)
	if err != nil {
		return err
	}
	missing := fmt.Errorf("no command has the id %.20q; `teamroom run --list` shows them", typed)
	job, err := room.FindByID(own, typed, func(job jobs.Job) string { return job.ID }, missing)
	if err != nil {
		return err
	}
	if err := f.runner.Stop(job.ID); err != nil {
		return err
	}
	req.Hint("Stopped it.")
	return nil
}

func jobRow(job jobs.Job) api.Job {
	took := cmp.Or(job.Ended, time.Now()).Sub(job.Began)
	row := api.Job{ID: job.ID, Command: job.Line(), Began: job.Began, State: "running", Seconds: took.Seconds(), Output: job.Output}
	if job.Cut {
		row.State = "stopped"
	} else if !job.Ended.IsZero() {
		row.State = "ended"
		row.Exit = &job.Exit
	}
	return row
}
