package handlers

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
	"teamroom/room"
	"teamroom/room/store"
)

// planCommands open, split and finish pieces of work.
func (s *Server) planCommands() {
	do(s, api.StartWork, func(c *call, in api.StartInput) error {
		return c.change(func(tx *store.Tx) (string, error) {
			space, err := c.space(tx, in.Space)
			if err != nil {
				return "", err
			}
			return "Started that in " + label(tx, space.ID) + ". `teamroom plan` splits it.", ledger.Start(tx, space.ID, in.Task, c.Key)
		})
	})
	do(s, api.FinishWork, func(c *call, in api.WorkInput) error {
		return c.change(func(tx *store.Tx) (string, error) {
			w, err := c.openWork(tx, in)
			if err != nil {
				return "", err
			}
			return fmt.Sprintf("%q is finished.", w.Name), w.Finish(tx, c.Key)
		})
	})
	do(s, api.PlanWork, planWork)
	do(s, api.Ratify, ratify)
}

func (c *call) openWork(tx *store.Tx, in api.WorkInput) (ledger.Work, error) {
	space, err := c.space(tx, in.Space)
	if err != nil {
		return ledger.Work{}, err
	}
	for _, w := range ledger.Works(tx, space.ID) {
		if in.Work == "" && w.Thread == c.Here.Thread {
			return w, nil
		}
	}
	return ledger.Find(tx, space.ID, in.Work)
}

// contract reads one from a file.
func (c *call) contract(typed string) (string, error) {
	words, err := text.ReadFile(os.OpenFile, c.path(typed), ledger.MaxContract>>10)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no file %s", c.path(typed))
	} else if words = strings.TrimSpace(words); words == "" {
		return "", fmt.Errorf("%s: %w", typed, cmp.Or(err, errors.New("it is empty")))
	}
	return words, nil
}

func planWork(c *call, in api.PlanInput) (err error) {
	var contract string
	if len(in.Assign)+len(in.Files)+len(in.Contract) == 0 {
		return api.UsageError("give --assign, --files or --contract; `teamroom brief` shows the plan")
	} else if in.Contract != "" {
		if contract, err = c.contract(in.Contract); err != nil {
			return err
		}
	}
	return c.change(func(tx *store.Tx) (string, error) {
		w, err := c.openWork(tx, in.WorkInput)
		if err != nil {
			return "", err
		}
		w.Contract = cmp.Or(contract, w.Contract)
		given := map[string]bool{} // a first mention replaces, and a second adds
		for i, pair := range slices.Concat(in.Assign, in.Files) {
			name, value, paired := strings.Cut(pair, "=")
			p, err := person(tx.Rules(), strings.TrimSpace(name))
			if value = strings.Trim(value, `'"`); !paired {
				return "", api.UsageError(fmt.Sprintf("give %.40q as PERSON=...", pair))
			} else if err != nil {
				return "", err
			} else if !tx.Rules().MayRead(p.ID, w.Stream) {
				return "", fmt.Errorf("%s is not in %s", p.Handle, label(tx, w.Stream.Space))
			}
			at := slices.IndexFunc(w.Slices, func(s ledger.Slice) bool { return s.Person == p.ID })
			if at < 0 {
				at, w.Slices = len(w.Slices), append(w.Slices, ledger.Slice{Person: p.ID})
			}
			into, parts := &w.Slices[at].Units, strings.Split(value, ",")
			if i >= len(in.Assign) {
				if parts, err = c.globs(value); err != nil {
					return "", err
				}
				into = &w.Slices[at].Files
			}
			if key := fmt.Sprint(at, i < len(in.Assign)); !given[key] {
				given[key], *into = true, nil
			}
			for _, part := range parts {
				if part = text.Line(part); part != "" && value != "none" {
					*into = append(*into, part)
				}
			}
		}
		return fmt.Sprintf("Planned %q.", w.Name) + text.When(contract != "", " `teamroom ratify` fixes its contract."), w.Replan(tx, c.Key)
	})
}

func ratify(c *call, in api.RatifyInput) (err error) {
	var contract string
	if in.Level = cmp.Or(strings.ToLower(in.Level), "work"); !slices.Contains([]string{"work", "space", "team"}, in.Level) {
		return api.UsageError("give work, space or team")
	} else if in.Contract != "" {
		if contract, err = c.contract(in.Contract); err != nil {
			return err
		}
	}
	return c.change(func(tx *store.Tx) (string, error) {
		space, err := c.space(tx, in.Space)
		here := room.Header{Stream: room.TalkIn(space.ID)}
		level, name := here, label(tx, space.ID)
		if err == nil && (in.Level == "work" || contract == "") {
			var w ledger.Work
			if w, err = c.openWork(tx, in.WorkInput); in.Level == "work" {
				here, level, name = w.Header, w.Header, "this work"
			}
			contract = cmp.Or(contract, w.Contract)
		}
		if in.Level == "team" {
			level, name = room.Header{Stream: room.TeamStream()}, "the whole team"
		}
		if err != nil || contract == "" {
			return "", cmp.Or(err, errors.New("no contract is proposed; give one with --contract FILE"))
		}
		before := ledger.Contract(tx, level)
		if before == contract {
			return "That is the contract for " + name + " already.", nil
		}
		if err := ledger.Ratify(tx, here, level, name, contract, c.Key); err != nil {
			return "", err
		}
		if in.Level == "team" && space.Private {
			if err := c.confirm("Ratify this for the whole team? All in it, guests too, can then read it."); err != nil {
				return "", err
			}
		}
		if before != "" {
			if err := c.confirm("Replace the contract that was ratified for %s?", name); err != nil {
				return "", err
			}
		}
		return "Ratified for " + name + ".", nil
	})
}
