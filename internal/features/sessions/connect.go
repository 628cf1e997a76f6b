package sessions

import (
	"errors"
	"strings"

	"teamroom/agents/connect"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/internal/service"
	"teamroom/room"
	"teamroom/room/store"
)

// Installation is the teamroom that runs as the daemon.
type Installation struct {
	// Program is its binary, and Home its folder.
	Program, Home string
	Env           proc.Env
}

// connect adds teamroom to the settings of the agents that the owner starts by hand, or takes it out again.
func (d Deps) connect(req *serve.Request, in api.ConnectInput) error {
	plan, err := d.Installation.plan(req, in)
	if err != nil {
		return err
	}
	installed, changes, err := plan.Changes()
	if err != nil {
		return err
	}
	if len(installed) == 0 && !in.Undo {
		return errors.New("none of claude, codex and gemini is on your PATH")
	}
	if len(changes) == 0 {
		req.Hint("Nothing needs to change.")
		return nil
	}
	if err := confirmAndApply(req, changes); err != nil {
		return err
	}
	if in.Undo {
		return nil
	}

	here, err := store.Read(d.Store, func(tx *store.Tx) room.SpaceID { return d.Access.OwnSpace(req, tx) })
	if err != nil {
		return err
	}
	advice := text.When(here.IsZero(), " An agent sees the space of its folder; `teamroom space add NAME .` in a project makes one.")
	req.Hintf("Connected %s. Restart any that is running.%s", strings.Join(installed, ", "), advice)
	return nil
}

// plan says what the agents' settings are to have. A program that will not last can be taken out of them, but not put in.
func (i Installation) plan(req *serve.Request, in api.ConnectInput) (connect.Plan, error) {
	plan := connect.Plan{Env: caller.Environment(req, i.Env), Self: driver.Self{Program: i.Program}, Undo: in.Undo, Warn: req.Hint}
	lasting, err := service.LastingProgram(plan.Env, i.Program)
	if err == nil {
		plan.Self.Program = lasting
	} else if !in.Undo {
		return plan, err
	}
	if plan.Env.Get("TEAMROOM_HOME") != "" {
		plan.Self.Env = []string{"TEAMROOM_HOME=" + i.Home}
	}
	plan.Project, _ = git.Checkout(req.Dir)
	return plan, nil
}

func confirmAndApply(req *serve.Request, changes []connect.Change) error {
	var diffs []string
	for _, change := range changes {
		diffs = append(diffs, change.Path+driver.Changed(change.Old, change.New))
	}
	if err := req.Confirm("Make these changes to "+text.Count(len(changes), "file", "files")+"?", diffs...); err != nil {
		return err
	}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			return err
		}
		req.Hintf("Changed %s.", change.Path)
	}
	return nil
}
