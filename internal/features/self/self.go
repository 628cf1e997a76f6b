// Package self has the commands and sheets for the owner's own files: what their agents are told, their snippets and
// quick links, and their routines. The files are kept by internal/self.
package self

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/self"
	"teamroom/internal/serve"
	"teamroom/room"
)

// Deps is what the feature uses.
type Deps struct {
	Files    *self.Files
	Routines Routines
	Access   caller.Access
	// IsPrivate reports whether what a specialist learns in a space must stay there.
	IsPrivate func(room.SpaceID) bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Self, d.list)
	serve.One(r, api.SelfShow, d.show)
	serve.Do(r, api.SelfSet, d.set)
	serve.One(r, api.SelfEdit, d.edit)
	d.registerSnippets(r)
	d.registerRoutines(r)

	r.AddSheet(api.SelfSheet, serve.OnChange, d.sheet)
	ownFiles := serve.FixedRow("Your own files", "what your agents are told, snippets, routines", api.Show(api.SelfSheet, ""))
	r.Menu(api.YouSheet).AddAt(40, "own files", ownFiles)
	r.QuickChecks.AddAt(40, "your files", serve.Faults("your files", func(context.Context) []error { return d.Files.Load() }))
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.OwnFile, error) {
	var files []api.OwnFile
	for _, file := range self.All {
		files = append(files, api.OwnFile{Name: file.Name, About: file.About, Path: d.Files.Path(file)})
	}
	req.Hintf("They are in %s, with a commit for each change.", d.Files.Dir)
	return files, nil
}

// read returns the file with a name, and its text. A turn that works for someone else has none of them.
func (d Deps) read(req *serve.Request, name string) (self.File, string, error) {
	if caller.IsLent(req) {
		return self.File{}, "", errors.New("those files are for their owner's own turns")
	}
	file, err := self.Named(name)
	if err != nil {
		return file, "", err
	}
	words, err := d.Files.Read(file)
	return file, words, err
}

func (d Deps) show(req *serve.Request, in api.OwnFileInput) (api.Text, error) {
	_, words, err := d.read(req, in.File)
	return api.Text{Text: words}, err
}

func (d Deps) edit(_ *serve.Request, in api.OwnFileInput) (api.Launch, error) {
	file, err := self.Named(in.File)
	return api.Launch{Dir: d.Files.Dir, File: d.Files.Path(file)}, err
}

func (d Deps) set(req *serve.Request, in api.OwnTextInput) error {
	file, before, err := d.read(req, in.File)
	if err != nil {
		return err
	}
	after := in.Text
	if in.Append {
		after = strings.TrimLeft(strings.TrimRight(before, "\n")+"\n"+in.Text, "\n")
	}
	if err := d.checkMayChange(req, file, before, after); err != nil {
		return err
	}
	if err := d.Files.Write(req.Context, file, after, cmp.Or(caller.Agent(req), "you")); err != nil {
		return err
	}
	req.Hint(file.Name + " is changed.")
	return nil
}

// checkMayChange refuses what the caller may not change. For an agent's change to the routines it waits for the owner.
func (d Deps) checkMayChange(req *serve.Request, file self.File, before, after string) error {
	turn := caller.Turn(req)
	switch {
	case req.Served && file.Name == self.Routines:
		return serve.ErrAtMachine
	case caller.Agent(req) != "" && !file.Open:
		return errors.New("no agent changes its owner's soul or rules")
	case turn != nil && turn.IsSpecialist() && d.IsPrivate(turn.Ask.Stream.Space):
		return errors.New("this conversation is private, and those files are told elsewhere; keep it with a Remember line in your answer")
	case file.Name == self.Routines:
		return d.Access.Permit(req, driver.Permission{
			Tool:   "your routines",
			Title:  "Change your routines, whose commands run as you",
			Detail: file.Name + driver.Changed(before, after+"\n"),
		})
	}
	return nil
}

// loadLists reads the snippets, links and routines again, and tells the caller of any line that it cannot read.
func (d Deps) loadLists(req *serve.Request) self.Lists {
	for _, problem := range d.Files.Load() {
		req.Hintf("Note: %v.", problem)
	}
	return d.Files.Lists()
}

func (d Deps) sheet(sheet *serve.Sheet) error {
	sheet.Title = "Your own files"
	sheet.Note = "They are in " + d.Files.Dir + ". The first four are told to your agents, on your own turns only."
	for _, file := range self.All {
		sheet.Row(file.Name, file.About, api.SelfEdit.Action(api.OwnFileInput{File: file.Name}))
	}
	for _, routine := range d.Files.Lists().Routines {
		sheet.Row("Run "+routine.Name, routine.Schedule, api.RunRoutine.Action(api.RoutineInput{Name: routine.Name}))
	}
	return nil
}
