package handlers

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/room"
)

// What the owner can see and open of a thread's worktree.

func touched(c *call, in api.TouchedInput) (rows []api.Change, err error) {
	work, where, err := c.work(in.ThreadInput)
	if err != nil {
		return nil, err
	}
	if in.Release != "" {
		return nil, release(c, work, where, in.Release)
	}
	changes, err := work.Touched(c.ctx)
	for _, change := range changes {
		rows = append(rows, api.Change{Path: change.Path, Added: change.Added, Removed: change.Removed})
	}
	for _, path := range work.LastHeld() {
		rows = append(rows, api.Change{Path: path, Held: true})
	}
	return rows, err
}

func (s *sheet) touchedFiles() error {
	s.Title = "Files that the agent touched"
	m, err := s.inThread(api.ThreadInput{ID: s.Of})
	if err != nil {
		return err
	}
	changes, err := touched(s.call, api.TouchedInput{ThreadInput: api.ThreadInput{ID: s.Of}})
	for _, c := range changes {
		if c.Held {
			s.row("Release "+c.Path+"…", "held", api.Do(api.Touched.Name, "--release="+c.Path, m.ID.String()))
			continue
		}
		s.row(c.Path, fmt.Sprintf("+%d −%d", c.Added, c.Removed), api.Show(api.TouchedFileSheet, m.ID.String()+" "+c.Path))
	}
	if err != nil {
		return err
	}
	return s.orElse("It has changed none.")
}

func (s *sheet) touchedFile() error {
	id, name, _ := strings.Cut(s.Of, " ")
	if s.Title = name; strings.EqualFold(path.Ext(name), ".md") {
		s.setter("Read it rendered", "", api.Do(api.ShowFile.Name, "--", id, name))
	}
	s.setter("Read its source", "", api.Do(api.ShowFile.Name, "--source", "--", id, name))
	s.row("Open it in your editor", "", api.Do(api.Shell.Name, "--edit="+name, id))
	return nil
}

func (s *sheet) workRows(id string) {
	s.row("See the files that it touched", "", api.Show(api.TouchedSheet, id))
	s.row("Open a shell in its worktree", "", api.Do(api.Shell.Name, id))
	s.row("Open the agent's own screen there", "", api.Do(api.Shell.Name, "--agent", id))
	s.row("Land it", "", api.Do(api.Land.Name, id))
	s.row("Open a pull request", "", api.Do(api.PullRequest.Name, id))
}

func showFile(c *call, in api.ShowInput) (api.Text, error) {
	work, _, err := c.work(in.ThreadInput)
	if err != nil {
		return api.Text{}, err
	}
	raw, err := work.Tree.History().Read(c.ctx, c.teams.Git, in.Path, maxShown)
	shown := api.Text{Title: in.Path, Text: string(raw), Markdown: len(raw) < room.MaxText}
	switch {
	case errors.Is(err, worktree.ErrWithheld):
		return shown, fmt.Errorf("%w; open it in your editor", err)
	case err != nil || !utf8.Valid(raw) || bytes.ContainsRune(raw, 0):
		return shown, errors.New("that file is deleted, too large or not text")
	case in.Source && shown.Markdown:
		const fence = "````````"
		shown.Text = fence + strings.TrimPrefix(path.Ext(in.Path), ".") + "\n" + strings.TrimSuffix(shown.Text, "\n") + "\n" + fence
	}
	return shown, nil
}

func shell(c *call, in api.ShellInput) (launch api.Launch, err error) {
	work, _, err := c.work(in.ThreadInput)
	if err != nil {
		return launch, err
	}
	if _, err := os.Stat(work.Tree.Dir); err != nil {
		return launch, errors.New("the worktree was deleted; the agent's next turn there makes it again")
	}
	if launch.Dir = work.Tree.Dir; in.Edit != "" {
		// The editor starts outside the tree, whose settings for it may be anyone's.
		if launch.Dir, launch.File = work.Tree.Project.Dir, filepath.Join(work.Tree.Dir, in.Edit); !driver.Inside(work.Tree.Dir, launch.File) {
			return launch, errors.New("that file is not in the worktree")
		}
		return launch, nil
	}
	if in.Agent {
		launch.Command, err = c.teams.Machine.Drivers.Interactive(work.Session())
	}
	if err == nil && work.Shared {
		err = c.confirm("Others asked for the work there. Its hooks, settings and scripts can run as you, and they can have the agent read what you leave there. Open it?")
	}
	return launch, err
}
