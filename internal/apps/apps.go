// Package apps runs the owner's apps: folders with a manifest, and a program that speaks MCP on standard input and output.
//
// All that an app adds is one of its MCP tools, whose _meta says as what. It runs only while
// its files have the hash that its owner approved.
package apps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
)

const maxParts, maxItems = 50, 500

// Kind is what a tool of an app's is for.
type Kind string

// The kinds. One that names none is a Tool, for the owner's agents.
const (
	Command Kind = "command"
	Action  Kind = "action"
	List    Kind = "list"
	Tool    Kind = "tool"
)

// Part is something that an app adds.
type Part struct {
	Kind                     Kind
	Name, Title, Description string
	Schema                   json.RawMessage
	ReadOnly                 bool
}

// App is one as its owner approved it.
type App struct {
	Manifest
	Folder, Sum string
	Files       int
	Off         bool
	Parts       []Part
}

// Apps is this machine's.
type Apps struct {
	installed *kept.File[[]App]
	data      string
	env       proc.Env
	changed   *wake.Signal

	mu     sync.Mutex
	states map[string]*state
}

type state struct {
	// using is held for each use, so that an app is asked one thing at a time.
	using sync.Mutex
	// These are guarded by the apps' mu. looked is how its files were when it was last hashed.
	child   *child
	looked  string
	altered bool
}

// New returns them, with their list and their own data kept in a folder.
func New(data string, env proc.Env, changed *wake.Signal) *Apps {
	return &Apps{installed: kept.Open[[]App](filepath.Join(data, "apps.json")), data: filepath.Join(data, "apps.data"), env: env, changed: changed, states: map[string]*state{}}
}

// update changes an app's state under the lock.
func (all *Apps) update(id string, change func(*state)) *state {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.states[id] == nil {
		all.states[id] = &state{}
	}
	change(all.states[id])
	return all.states[id]
}

// replace ends an app's child, if it has one, and gives it another or none.
func (all *Apps) replace(id string, next *child) {
	all.update(id, func(s *state) { s.child, next = next, s.child })
	if next != nil {
		next.end(errors.New("it was stopped"))
		<-next.gone
	}
}

// Close stops them all.
func (all *Apps) Close() {
	for _, app := range all.All() {
		all.replace(app.ID, nil)
	}
}

// All lists those that are installed.
func (all *Apps) All() []App { return all.installed.Get() }

// Named finds one.
func (all *Apps) Named(id string) (App, error) {
	for _, app := range all.All() {
		if room.SameName(id, app.ID) {
			return app, nil
		}
	}
	return App{}, fmt.Errorf("there is no app %.40q; `teamroom app list` shows them", id)
}

// Altered reports whether the last look found an app's files changed.
func (all *Apps) Altered(id string) (altered bool) {
	all.update(id, func(s *state) { altered = s.altered })
	return altered
}

// Look stops each whose files have changed. With sure it reads them even if their times and sizes are the same.
func (all *Apps) Look(sure bool) {
	for _, app := range all.All() {
		if !app.Off || sure {
			all.look(app, sure)
		}
	}
}

func (all *Apps) look(app App, sure bool) (altered bool) {
	var looked string
	var was bool
	quick, _, _ := sumOf(app.Folder, false) // then the whole sum fails too
	if all.update(app.ID, func(s *state) { looked, was = s.looked, s.altered }); !sure && looked == quick+app.Sum {
		return was
	}
	sum, _, err := sumOf(app.Folder, true)
	altered = err != nil || sum != app.Sum
	if all.update(app.ID, func(s *state) { s.looked, s.altered = quick+app.Sum, altered }); altered {
		all.replace(app.ID, nil)
	}
	if altered != was {
		all.changed.Fire()
	}
	return altered
}

// Inspect reads an app's folder, and runs nothing.
func Inspect(folder string) (app App, err error) {
	app.Folder = folder
	if app.Manifest, err = manifestOf(folder); err == nil {
		app.Sum, app.Files, err = sumOf(folder, true)
	}
	return app, err
}

// Approve starts an app as it was inspected, and keeps it with what it adds.
func (all *Apps) Approve(ctx context.Context, app App) (App, error) {
	c, err := all.start(ctx, app)
	if err != nil {
		return app, err
	}
	err = c.within(ctx, app, func(ctx context.Context) error {
		for t, err := range c.session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			kind, _ := t.Meta["teamroom/kind"].(string)
			p := Part{Kind: cmp.Or(Kind(kind), Tool), Name: t.Name, Title: cmp.Or(t.Title, t.Name), Description: t.Description, ReadOnly: t.Annotations != nil && t.Annotations.ReadOnlyHint}
			switch p.Schema, _ = json.Marshal(t.InputSchema); {
			case !slices.Contains([]Kind{Command, Action, List, Tool}, p.Kind):
				return fmt.Errorf("its tool %.40q must be a command, an action, a list or a tool", p.Name)
			case p.Name != room.Slug(p.Name):
				return fmt.Errorf("its tool %.40q must have a name of letters, digits, - and _, such as %s", p.Name, room.Slug(p.Name))
			case len(app.Parts) == maxParts:
				return fmt.Errorf("it has over %d tools", maxParts)
			}
			app.Parts = append(app.Parts, p)
		}
		return nil
	})
	if err == nil {
		err = all.Edit(app.ID, &app)
	}
	if all.replace(app.ID, c); err != nil {
		all.replace(app.ID, nil)
	} else if all.look(app, true) {
		err = fmt.Errorf("%s changed its own folder as it started; it must write only in $TEAMROOM_APP_DATA", app.ID)
	}
	return app, err
}

// Edit stops an app, and keeps another in its place, or none.
func (all *Apps) Edit(id string, next *App) error {
	defer all.changed.Fire()
	defer all.replace(id, nil)
	return all.installed.Edit(func(list *[]App) error {
		if *list = slices.DeleteFunc(*list, func(app App) bool { return app.ID == id }); next != nil {
			*list = append(*list, *next)
			slices.SortFunc(*list, func(a, b App) int { return strings.Compare(a.ID, b.ID) })
		}
		return nil
	})
}

// Find returns the app that adds something, by that part's name or as APP/NAME.
func (all *Apps) Find(name string) (App, Part, error) {
	for _, off := range []bool{false, true} {
		for _, app := range all.All() {
			for _, p := range app.Parts {
				if app.Off == off && (room.SameName(name, app.ID+"/"+p.Name) || room.SameName(name, p.Name)) {
					return app, p, nil
				}
			}
		}
	}
	return App{}, Part{}, fmt.Errorf("no app adds %.40q; `teamroom app list` shows what each does", name)
}

// Answer is what an app makes of a call.
type Answer struct {
	// Text is for whoever called, and Post for the conversation.
	Text  string `json:"-"`
	Post  string
	Items []Item
}

// Item is a row of a list. Choosing it opens its Link, or else puts Fill in the field.
type Item struct {
	Title, Detail, Text, Link, Fill string
}

// Call asks an app, which is started if it is not running.
func (all *Apps) Call(ctx context.Context, app App, part Part, arguments json.RawMessage) (a Answer, err error) {
	s := all.update(app.ID, func(*state) {})
	s.using.Lock()
	defer s.using.Unlock()
	if app, err = all.Named(app.ID); err != nil || app.Off {
		return a, cmp.Or(err, fmt.Errorf("%s is off; `teamroom app enable %[1]s` turns it on", app.ID))
	} else if all.look(app, true) {
		return a, fmt.Errorf("%s is stopped, as its files have changed; `teamroom app reload %[1]s` approves them", app.ID)
	}
	var c *child
	if all.update(app.ID, func(s *state) { c = s.child }); c == nil || c.ctx.Err() != nil {
		if c, err = all.start(ctx, app); err != nil {
			return a, err
		}
		all.replace(app.ID, c)
	}
	var result *mcp.CallToolResult
	if err := c.within(ctx, app, func(ctx context.Context) (err error) {
		result, err = c.session.CallTool(ctx, &mcp.CallToolParams{Name: part.Name, Arguments: arguments})
		return err
	}); err != nil {
		return a, err
	}
	for _, content := range result.Content {
		if t, ok := content.(*mcp.TextContent); ok {
			a.Text = strings.TrimPrefix(a.Text+"\n"+t.Text, "\n")
		}
	}
	structured, _ := json.Marshal(result.StructuredContent) // it was read from JSON
	if result.IsError {
		return Answer{}, fmt.Errorf("%s: %s", app.ID, text.Clip(a.Text, 500))
	} else if err := json.Unmarshal(structured, &a); err != nil && part.Kind != Tool {
		return Answer{}, fmt.Errorf("%s's answer cannot be read: %w", app.ID, err)
	}
	a.Items = a.Items[:min(len(a.Items), maxItems)]
	return a, nil
}
