package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/self"
	"teamroom/internal/serve"
	"teamroom/internal/team"
)

// selfCommands keep the owner's own files, and run their routines.
func (s *Server) selfCommands() {
	list(s, api.Self, func(c *call, _ api.None) (rows []api.OwnFile, _ error) {
		for _, f := range self.All {
			rows = append(rows, api.OwnFile{Name: f.Name, About: f.About, Path: c.teams.Self.Path(f)})
		}
		c.hint("They are in %s, with a commit for each change.", c.teams.Self.Dir)
		return rows, nil
	})
	one(s, api.SelfShow, func(c *call, in api.OwnFileInput) (api.Text, error) {
		_, words, err := c.ownFile(in.File)
		return api.Text{Text: words}, err
	})
	do(s, api.SelfSet, setOwnFile)
	one(s, api.SelfEdit, func(c *call, in api.OwnFileInput) (api.Launch, error) {
		f, err := self.Named(in.File)
		return api.Launch{Dir: c.teams.Self.Dir, File: c.teams.Self.Path(f)}, err
	})
	list(s, api.Snippets, func(c *call, _ api.None) ([]api.Snippet, error) { c.loadLists(); return c.snippets(), nil })
	do(s, api.SetSnippet, func(c *call, in api.SnippetInput) error { return c.keepEntry(self.Snippets, in) })
	do(s, api.SetLink, func(c *call, in api.SnippetInput) error { return c.keepEntry(self.Links, in) })
	list(s, api.Routines, func(c *call, _ api.None) (rows []api.Routine, _ error) {
		for _, r := range c.loadLists().Routines {
			rows = append(rows, api.Routine{Name: r.Name, Schedule: r.Schedule, Next: r.Next(time.Now()), Commands: r.Commands})
		}
		return rows, nil
	})
	stream(s, api.RunRoutine, func(c *call, in api.RoutineInput, give func(api.Text)) error {
		all := c.loadLists().Routines
		i := slices.IndexFunc(all, func(r self.Routine) bool { return r.Name == self.NameOf(in.Name) })
		if i < 0 {
			return fmt.Errorf("there is no routine %.40q that can be read; `teamroom self edit ROUTINES.md` opens them", in.Name)
		}
		client := s.teams.Server.Client(c.ctx)
		client.Served, client.Team, client.Dir, client.Here, client.Hint = c.Served, c.Request.Team, c.Dir, c.Here, func(hint string) { c.hint("%s", hint) }
		return s.runRoutine(c.ctx, client, all[i], func(row api.Row) error { give(api.Text{Text: row.Plain}); return nil })
	})
}

// RunRoutines runs the scheduled ones, until ctx ends.
func RunRoutines(ctx context.Context, teams *team.Set) {
	s := &Server{teams: teams}
	s.teams.Self.Schedule(ctx, func(ctx context.Context, r self.Routine) {
		if err := s.runRoutine(ctx, s.teams.Server.Client(ctx), r, func(api.Row) error { return nil }); err != nil && ctx.Err() == nil {
			_ = s.teams.Current().Tell(sentence(err.Error()), "") // there is nobody else to tell
		}
	})
}

func (s *Server) runRoutine(ctx context.Context, client api.Client, r self.Routine, each func(api.Row) error) error {
	if client.Env = s.teams.Env; r.Team != "" {
		client.Team, client.Here = r.Team, api.Place{}
	}
	for _, typed := range r.Commands {
		line, err := api.ParseLine(typed)
		if err == nil {
			err = line.Run(ctx, client, each)
		}
		if err != nil {
			// Not wrapped, or a yes to its question would run the first commands again.
			return errors.New("the routine " + r.Name + " stopped at `" + text.Clip(typed, 60) + "`: " + strings.TrimSuffix(err.Error(), "."))
		}
	}
	return nil
}

func (c *call) loadLists() self.Lists {
	for _, problem := range c.teams.Self.Load() {
		c.hint("Note: %v.", problem)
	}
	return c.teams.Self.Lists()
}

func (c *call) ownFile(name string) (f self.File, words string, err error) {
	if c.lent() {
		return f, "", errors.New("those files are for their owner's own turns")
	} else if f, err = self.Named(name); err == nil {
		words, err = c.teams.Self.Read(f)
	}
	return f, words, err
}

func setOwnFile(c *call, in api.OwnTextInput) error {
	f, old, err := c.ownFile(in.File)
	if in.Append {
		in.Text = strings.TrimLeft(strings.TrimRight(old, "\n")+"\n"+in.Text, "\n")
	}
	switch {
	case err != nil:
	case c.Served && f.Name == self.Routines:
		err = serve.ErrAtMachine
	case c.agent() != "" && !f.Open:
		err = errors.New("no agent changes its owner's soul or rules")
	case c.turn != nil && c.turn.IsSpecialist() && c.Staff.IsPrivate(c.turn.Ask.Stream.Space):
		err = errors.New("this conversation is private, and those files are told elsewhere; keep it with a Remember line in your answer")
	case f.Name == self.Routines:
		err = c.permit(driver.Permission{Tool: "your routines", Title: "Change your routines, whose commands run as you", Detail: f.Name + driver.Changed(old, in.Text+"\n")})
	}
	if err == nil {
		err = c.teams.Self.Write(c.ctx, f, in.Text, cmp.Or(c.agent(), "you"))
	}
	return c.told(err, f.Name+" is changed.")
}

func (c *call) keepEntry(list string, in api.SnippetInput) error {
	f, old, err := c.ownFile(list)
	e := self.Entry{Name: self.NameOf(in.Name), Text: strings.TrimSpace(in.Text)}
	words := self.With(f, old, e)
	switch {
	case e.Name == "":
		return api.UsageError("give a name of letters or digits")
	case list == self.Links && !in.Remove && (!strings.Contains(e.Text, "://") || strings.ContainsAny(e.Text, " \n")):
		return api.UsageError("give one address, with its https://")
	case err == nil && in.Remove && strings.TrimSpace(words) == strings.TrimSpace(old):
		return fmt.Errorf("there is no %s; `teamroom snippets` lists them", e.Name)
	case err == nil:
		err = c.teams.Self.Write(c.ctx, f, words, "you")
	}
	if err == nil && !in.Remove {
		c.hint("In the field, ;%s and Tab puts it in.", e.Name)
	}
	return err
}

func (c *call) snippets() (rows []api.Snippet) {
	lists := c.teams.Self.Lists()
	for i, e := range slices.Concat(lists.Snippets, lists.Links) {
		rows = append(rows, api.Snippet{Name: e.Name, Text: e.Text, Link: i >= len(lists.Snippets)})
	}
	return rows
}

func (s *sheet) snippetRows() error {
	s.Title = "Snippets and quick links"
	for _, row := range s.snippets() {
		if s.row(row.Name, text.Clip(row.Text, 60), api.Do(api.TypeCommand, row.Text)); row.Link {
			s.row("Open "+row.Name, "", api.Do(api.LinkCommand, row.Text))
		}
	}
	return s.orElse("There are none. /snippet NAME TEXT and /quicklink NAME ADDRESS keep one.")
}

func (s *sheet) ownFiles() error {
	s.Title, s.Note = "Your own files", "They are in "+s.teams.Self.Dir+". The first four are told to your agents, on your own turns only."
	for _, f := range self.All {
		s.row(f.Name, f.About, api.Do(api.SelfEdit.Name, f.Name))
	}
	for _, r := range s.teams.Self.Lists().Routines {
		s.row("Run "+r.Name, r.Schedule, api.Do(api.RunRoutine.Name, r.Name))
	}
	return nil
}
