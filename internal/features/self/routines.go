package self

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/self"
	"teamroom/internal/serve"
	"teamroom/room/personal"
)

// commandColumns is how much of a command an error repeats.
const commandColumns = 60

// Routines runs the owner's routines, for all the machine's teams. A routine's commands go to the daemon as a client's would.
type Routines struct {
	Files  *self.Files
	Server *serve.Server
	// Env is the daemon's, which the commands are given.
	Env proc.Env
}

// RunScheduled runs each routine when it is due, until ctx ends. A failure becomes a reminder in the current team.
func (r Routines) RunScheduled(ctx context.Context) error {
	r.Files.Schedule(ctx, func(ctx context.Context, routine self.Routine) {
		err := r.run(ctx, r.Server.Client(ctx), routine, func(api.Row) error { return nil })
		if err == nil || ctx.Err() != nil {
			return
		}
		if err := personal.Remind(r.Server.Teams.Current().Store, text.Sentence(err.Error()), ""); err != nil {
			r.Server.Log.Warn("cannot tell that a routine failed", "why", err)
		}
	})
	return nil
}

// run runs a routine's commands until one fails.
func (r Routines) run(ctx context.Context, client api.Client, routine self.Routine, eachRow func(api.Row) error) error {
	client.Env = r.Env
	if routine.Team != "" {
		client.Team = routine.Team
		client.Here = api.Place{}
	}
	for _, typed := range routine.Commands {
		line, err := api.ParseLine(typed)
		if err == nil {
			err = line.Run(ctx, client, eachRow)
		}
		if err != nil {
			// Not wrapped, or a yes to its question would run the first commands again.
			why := strings.TrimSuffix(err.Error(), ".")
			return errors.New("the routine " + routine.Name + " stopped at `" + text.Clip(typed, commandColumns) + "`: " + why)
		}
	}
	return nil
}

func (d Deps) registerRoutines(r *serve.Registry) {
	serve.List(r, api.Routines, d.listRoutines)
	serve.Stream(r, api.RunRoutine, d.runRoutine)
	r.Completers.Add(string(api.OfRoutine), func(*serve.Request, string) ([]string, error) {
		var names []string
		for _, routine := range d.Files.Lists().Routines {
			names = append(names, routine.Name)
		}
		return names, nil
	})
}

func (d Deps) listRoutines(req *serve.Request, _ api.None) ([]api.Routine, error) {
	var all []api.Routine
	for _, routine := range d.loadLists(req).Routines {
		all = append(all, api.Routine{Name: routine.Name, Schedule: routine.Schedule, Next: routine.Next(time.Now()), Commands: routine.Commands})
	}
	return all, nil
}

// runRoutine runs one now, from where the caller is and with no more rights than they have.
func (d Deps) runRoutine(req *serve.Request, in api.RoutineInput, give func(api.Text)) error {
	client := d.Routines.Server.Client(req.Context)
	client.Served = req.Served
	client.Team = req.Team
	client.Dir = req.Dir
	client.Here = req.Here
	client.Hint = req.Hint

	for _, routine := range d.loadLists(req).Routines {
		if routine.Name == self.NameOf(in.Name) {
			return d.Routines.run(req.Context, client, routine, func(row api.Row) error {
				give(api.Text{Text: row.Plain})
				return nil
			})
		}
	}
	return fmt.Errorf("there is no routine %.40q that can be read; `teamroom self edit ROUTINES.md` opens them", in.Name)
}
