package apps

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	botKind = "an app"
	// The question that approves an app has at most this much of its version and its description.
	maxVersion, maxDescription = 20, 100
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Places caller.Places
	Access caller.Access
	// Host is the machine's, for all its teams.
	Host *Host
	// Post writes a message of a bot's, once for a key.
	Post func(tx *store.Tx, bot string, where talk.Where, words, key string) (room.Event, error)
	// FindBot and AllExtras are the registry's.
	FindBot   func(tx *store.Tx, name string) (kind string, found bool)
	AllExtras func() serve.Extras
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.AppNew, create)
	serve.One(r, api.AppInstall, d.install)
	serve.One(r, api.AppEnable, d.reload)
	serve.One(r, api.AppReload, d.reload)
	serve.Do(r, api.AppDisable, d.disable)
	serve.Do(r, api.AppRemove, d.remove)
	serve.List(r, api.AppList, d.list)
	serve.Stream(r, api.AppRun, d.run)
	serve.List(r, api.AppTools, d.listTools)
	serve.One(r, api.AppTool, d.callTool)

	r.Extras.AddAt(10, "apps", d.extras)
	r.AddSheet(api.AppsSheet, serve.OnChange, d.appsSheet)
	r.AddSheet(api.AppListSheet, serve.Never, d.listSheet)
	r.Menu(api.YouSheet).AddAt(50, "apps", serve.FixedRow("Apps", "", api.Show(api.AppsSheet, "")))
	r.Bots.AddAt(20, botKind, func(_ *store.Tx, name string) bool {
		_, found := d.Host.lookUp(name)
		return found
	})
	r.QuickChecks.AddAt(100, "apps", d.reportAltered)
}

func create(req *serve.Request, in api.FolderOfInput) error {
	folder := req.Path(in.Folder)
	name := strings.ToLower(filepath.Base(folder))
	if roster.Reserved(name) {
		return fmt.Errorf("%s is an agent's name; choose another", name)
	}
	if err := writeSkeleton(folder); err != nil {
		return err
	}
	req.Hint("Made. It needs python3, and its AGENTS.md tells an agent how to fill it in. Next: teamroom app install " +
		shellquote.Join(folder))
	return nil
}

func (d Deps) install(req *serve.Request, in api.FolderOfInput) (api.App, error) {
	app, err := inspect(git.Real(req.Path(in.Folder)))
	if err != nil {
		return api.App{}, err
	}
	err = d.Store.View(func(tx *store.Tx) error {
		kind, taken := d.FindBot(tx, app.ID)
		if taken && kind != botKind {
			return fmt.Errorf("%s is %s's name; give the app another id", app.ID, kind)
		}
		return nil
	})
	if err != nil {
		return api.App{}, err
	}
	return d.approve(req, app)
}

func (d Deps) reload(req *serve.Request, in api.NameInput) (api.App, error) {
	installed, err := d.Host.find(in.Name)
	if err != nil {
		return api.App{}, err
	}
	app, err := inspect(installed.Folder)
	if err != nil {
		return api.App{}, err
	}
	if app.ID != installed.ID {
		return api.App{}, fmt.Errorf("its id is now %s; remove it, and install it again", app.ID)
	}
	return d.approve(req, app)
}

// approve starts an app that was inspected, once the owner has said yes to its hash.
func (d Deps) approve(req *serve.Request, app App) (api.App, error) {
	err := d.Store.View(func(tx *store.Tx) error {
		_, err := roster.ParseBotName(tx, app.ID)
		return err
	})
	if err != nil {
		return api.App{}, err
	}
	before, wasInstalled := d.Host.lookUp(app.ID)
	if before.Sum != app.Sum || before.Folder != app.Folder {
		err := req.Confirmf("%s %s (%s) runs `%s` as you, with no sandbox, and can post as %s. "+
			"Its %s in %s have the hash %.16s.%s Approve this app?",
			app.ID, text.Clip(string(app.Version), maxVersion), text.Clip(app.Description, maxDescription), app.Command,
			room.Speaker(d.Store.Me().Handle, app.ID), text.Count(app.Files, "file", "files"), app.Folder, app.Sum,
			text.When(wasInstalled, " This replaces the version that you approved before."))
		if err != nil {
			return api.App{}, err
		}
	}
	app, err = d.Host.approve(req.Context, app)
	return d.row(app), err
}

func (d Deps) disable(req *serve.Request, in api.NameInput) error {
	app, err := d.Host.find(in.Name)
	if err != nil {
		return err
	}
	app.Off = true
	if err := d.Host.save(app); err != nil {
		return err
	}
	req.Hint(app.ID + " is off.")
	return nil
}

func (d Deps) remove(req *serve.Request, in api.NameInput) error {
	app, err := d.Host.find(in.Name)
	if err != nil {
		return err
	}
	if err := d.Host.remove(app.ID); err != nil {
		return err
	}
	req.Hint(app.ID + " is removed.")
	return nil
}

func (d Deps) list(*serve.Request, api.None) ([]api.App, error) {
	var rows []api.App
	for _, app := range d.Host.all() {
		d.Host.check(app)
		rows = append(rows, d.row(app))
	}
	return rows, nil
}

func (d Deps) row(app App) api.App {
	row := api.App{
		ID: app.ID, Version: string(app.Version), Description: app.Description, Folder: app.Folder, State: api.OnOff(!app.Off), Adds: []string{},
	}
	if d.Host.isAltered(app) {
		row.State = "changed"
	}
	for _, part := range app.Parts {
		if part.isSlashCommand() {
			row.Adds = append(row.Adds, "/"+part.Name)
		} else {
			row.Adds = append(row.Adds, "the "+string(part.Kind)+" "+part.Name)
		}
	}
	return row
}

func (d Deps) reportAltered(_ context.Context, report func(api.Finding)) {
	for _, app := range d.Host.all() {
		if d.Host.isAltered(app) {
			report(api.Finding{Level: api.Warning, Check: "apps", Text: errAltered(app).Error()})
		}
	}
}
