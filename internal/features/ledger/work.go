package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func (d Deps) startWork(req *serve.Request, in api.StartInput) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		err := ledger.Start(tx, space.ID, in.Task, req.Key)
		return "Started that in " + spaces.Label(tx, space.ID) + ". `teamroom plan` splits it.", err
	})
}

func (d Deps) finishWork(req *serve.Request, in api.WorkInput) error {
	return d.changeWork(req, in, func(tx *store.Tx, work ledger.Work) (string, error) {
		return fmt.Sprintf("%q is finished.", work.Name), work.Finish(tx, req.Key)
	})
}

func (d Deps) planWork(req *serve.Request, in api.PlanInput) error {
	if len(in.Assign) == 0 && len(in.Files) == 0 && in.Contract == "" {
		return api.UsageError("give --assign, --files or --contract; `teamroom brief` shows the plan")
	}
	contract, err := readContract(req, in.Contract)
	if err != nil {
		return err
	}
	revision := ledger.Revision{
		Units: in.Assign, Files: in.Files, Contract: contract,
		ReadGlobs: func(typed ...string) ([]string, error) { return readGlobs(req, typed...) },
	}
	err = d.changeWork(req, in.WorkInput, func(tx *store.Tx, work ledger.Work) (string, error) {
		hint := fmt.Sprintf("Planned %q.", work.Name) + text.When(contract != "", " `teamroom ratify` fixes its contract.")
		return hint, work.Revise(tx, revision, req.Key)
	})
	if unpaired, is := errors.AsType[ledger.PairError](err); is {
		return api.UsageError(unpaired.Error())
	}
	return err
}

func (d Deps) ratify(req *serve.Request, in api.RatifyInput) error {
	level := cmp.Or(ledger.Level(strings.ToLower(in.Level)), ledger.ForWork)
	if !slices.Contains([]ledger.Level{ledger.ForWork, ledger.ForSpace, ledger.ForTeam}, level) {
		return api.UsageError("give work, space or team")
	}
	contract, err := readContract(req, in.Contract)
	if err != nil {
		return err
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		ratification := ledger.Ratification{
			Level: level, Space: space.ID, Contract: contract,
			FindWork: func() (ledger.Work, error) { return findWork(req, tx, space.ID, in.Work) },
		}
		ratified, err := ratification.Write(tx, req.Key)
		if err != nil {
			return "", err
		}
		if ratified.Unchanged {
			return "That is the contract for " + ratified.Name + " already.", nil
		}
		if level == ledger.ForTeam && space.Private {
			if err := req.Confirm("Ratify this for the whole team? All in it, guests too, can then read it."); err != nil {
				return "", err
			}
		}
		if ratified.Replaced {
			if err := req.Confirmf("Replace the contract that was ratified for %s?", ratified.Name); err != nil {
				return "", err
			}
		}
		return "Ratified for " + ratified.Name + ".", nil
	})
}

// changeWork is Request.Change for the open piece of work that a command means.
func (d Deps) changeWork(req *serve.Request, in api.WorkInput, change func(*store.Tx, ledger.Work) (hint string, err error)) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		work, err := findWork(req, tx, space.ID, in.Work)
		if err != nil {
			return "", err
		}
		return change(tx, work)
	})
}

// findWork finds an open piece of work by a part of its name. With none, the one whose thread is open in the TUI goes first.
func findWork(req *serve.Request, tx *store.Tx, space room.SpaceID, name string) (ledger.Work, error) {
	if name == "" {
		for _, work := range ledger.Works(tx, space) {
			if work.Thread == req.Here.Thread {
				return work, nil
			}
		}
	}
	return ledger.Find(tx, space, name)
}

// readContract returns the contract in a file, or "" if no file is named.
func readContract(req *serve.Request, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	content, err := text.ReadFile(os.OpenFile, req.Path(file), ledger.MaxContract>>10)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no file %s", req.Path(file))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	contract := strings.TrimSpace(content)
	if contract == "" {
		return "", fmt.Errorf("%s: it is empty", file)
	}
	return contract, nil
}
