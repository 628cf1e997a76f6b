package work

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
)

const (
	// maxShown is the size in bytes of the largest file that a TUI is given to draw.
	maxShown = 256 << 10
	// maxListed is how many columns of paths, or of git's words, a sentence holds.
	maxListed = 300
)

// files lists the files that a thread's work changes, or releases one that is held.
func (d Deps) files(req *serve.Request, in api.TouchedInput) ([]api.Change, error) {
	work, err := d.findWork(req, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Release != "" {
		return nil, d.release(req, work, in.Release)
	}
	return touchedRows(req.Context, work.Work)
}

// touchedRows lists the changes on a work's branch, and then the files that are held.
func touchedRows(ctx context.Context, work workspace.Work) ([]api.Change, error) {
	changes, err := work.Touched(ctx)
	if err != nil {
		return nil, err
	}
	var all []api.Change
	for _, change := range changes {
		all = append(all, changeRow(change))
	}
	for _, held := range work.LastHeld() {
		all = append(all, api.Change{Path: held, Held: true})
	}
	return all, nil
}

func changeRow(change worktree.Change) api.Change {
	return api.Change{Path: change.Path, RenamedFrom: change.RenamedFrom, Added: change.Added, Removed: change.Removed}
}

// release commits a file that was held for its secrets, and tells the thread.
func (d Deps) release(req *serve.Request, work threadWork, file string) error {
	held, err := work.Held(req.Context)
	if err != nil {
		return err
	}
	if !slices.Contains(held, file) {
		return fmt.Errorf("%.200q is not held; `teamroom files` marks those that are", file)
	}
	if err := req.Confirmf("Release %s to everyone in this space? It may have secrets.", text.Line(file)); err != nil {
		return err
	}
	notice, err := work.Release(req.Context, file)
	if err != nil {
		return err
	}
	notice.Text = fmt.Sprintf("Released %s. It is now on `%s`.", text.Line(file), work.Tree.Branch)
	return d.notify(req, work.message, notice)
}

func (d Deps) showFile(req *serve.Request, in api.ShowInput) (api.Text, error) {
	work, err := d.findWork(req, in.ID)
	if err != nil {
		return api.Text{}, err
	}
	content, err := work.Tree.History().Read(req.Context, d.Git, in.Path, maxShown)
	if errors.Is(err, worktree.ErrWithheld) {
		return api.Text{}, fmt.Errorf("%w; open it in your editor", err)
	}
	if err != nil || !utf8.Valid(content) || bytes.ContainsRune(content, 0) {
		return api.Text{}, errors.New("that file is deleted, too large or not text")
	}
	shown := api.Text{Title: in.Path, Text: string(content), Markdown: len(content) < room.MaxText}
	if in.Source && shown.Markdown {
		const fence = "````````"
		language := strings.TrimPrefix(path.Ext(in.Path), ".")
		shown.Text = fence + language + "\n" + strings.TrimSuffix(shown.Text, "\n") + "\n" + fence
	}
	return shown, nil
}
