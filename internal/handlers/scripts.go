package handlers

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/scripts"
)

func (s *Server) scriptCommands() {
	list(s, api.ScriptAdd, func(c *call, in api.FolderOfInput) ([]api.Script, error) {
		folder := c.path(in.Folder)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("there is no folder %s", folder)
		}
		err := c.teams.Scripts.Folders.Edit(func(all *[]string) error {
			if !slices.Contains(*all, folder) {
				*all = append(*all, folder)
			}
			return nil
		})
		return c.scriptRows(), err
	})
	list(s, api.ScriptList, func(c *call, _ api.None) ([]api.Script, error) { return c.scriptRows(), nil })
	do(s, api.ScriptRemove, func(c *call, in api.FolderOfInput) error {
		defer c.teams.Scripts.Look()
		return c.told(c.teams.Scripts.Folders.Edit(func(all *[]string) error {
			i := slices.Index(*all, c.path(in.Folder))
			if i < 0 {
				return fmt.Errorf("that is not among the folders of your scripts, which are %q", *all)
			}
			*all = slices.Delete(*all, i, i+1)
			return nil
		}), "Its scripts are no longer commands.")
	})
	stream(s, api.ScriptRun, func(c *call, in api.ScriptRunInput, give func(api.Output)) error {
		script, err := c.teams.Scripts.Named(in.Name)
		if err != nil {
			return err
		}
		args, err := script.Fill(append(in.Arguments, script.Split(in.Line)...))
		if err != nil {
			return err
		}
		if script.Confirm {
			if err := c.confirm("Run %q?", script.Label()); err != nil {
				return err
			}
		}
		shown, err := script.Run(c.ctx, c.environment(), args)
		if shown != "" {
			give(api.Output{Title: script.Label(), Text: shown})
		} else if err == nil {
			c.hint("%s has run.", script.Label())
		}
		return err
	})
}

func (c *call) scriptRows() (rows []api.Script) {
	found, problems := c.teams.Scripts.Look()
	for _, problem := range problems {
		c.hint("Left out: %v.", problem)
	}
	extras := c.extras()
	for _, s := range found {
		typed := typedAmong(extras, s.Name)
		if typed != "/"+s.Name {
			c.hint("In the field %s is %s, as its name is taken.", s.Name, typed)
		}
		rows = append(rows, api.Script{Name: s.Name, Usage: s.Usage(), Title: s.Label(), Mode: string(s.Mode), Path: s.Path})
	}
	return rows
}

func scriptExtra(s scripts.Script) api.Extra {
	return api.Extra{Name: s.Name, Usage: s.Usage(), Help: cmp.Or(s.Description, s.Label()), Do: api.Do(api.ScriptRun.Name, "--line", api.Asked, "--", s.Name)}
}

func (s *sheet) scriptSheet() error {
	s.Title = "Scripts"
	found, problems := s.teams.Scripts.Look()
	extras := s.extras()
	for _, script := range found {
		typed := typedAmong(extras, script.Name) + " "
		s.row(typed+script.Usage(), script.Label(), api.Do(api.TypeCommand, typed))
	}
	for i, problem := range problems {
		if i == 0 {
			s.heading("Left out")
		}
		s.Rows = append(s.Rows, api.SheetRow{Text: problem.Error()})
	}
	return s.orElse("There are none. /script add FOLDER adds a folder of them.")
}
