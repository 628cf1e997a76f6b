package handlers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/apps"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/internal/features/webhooks"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) appCommands() {
	do(s, api.AppNew, func(c *call, in api.FolderOfInput) error {
		if name := strings.ToLower(filepath.Base(c.path(in.Folder))); roster.Reserved(name) {
			return fmt.Errorf("%s is an agent's name; choose another", name)
		}
		return c.told(apps.Make(c.path(in.Folder)), "Made. It needs python3, and its AGENTS.md tells an agent how to fill it in. Next: teamroom app install "+shellquote.Join(c.path(in.Folder)))
	})
	one(s, api.AppInstall, func(c *call, in api.FolderOfInput) (api.App, error) {
		return approveApp(c, git.Real(c.path(in.Folder)), "")
	})
	for _, cmd := range []api.Command[api.NameInput, api.App]{api.AppEnable, api.AppReload} {
		one(s, cmd, func(c *call, in api.NameInput) (api.App, error) {
			app, err := c.teams.Apps.Named(in.Name)
			if err != nil {
				return api.App{}, err
			}
			return approveApp(c, app.Folder, app.ID)
		})
	}
	for cmd, keeps := range map[*api.Command[api.NameInput, api.None]]bool{&api.AppDisable: true, &api.AppRemove: false} {
		do(s, *cmd, func(c *call, in api.NameInput) error {
			app, err := c.teams.Apps.Named(in.Name)
			if app.Off = true; err == nil {
				err = c.teams.Apps.Edit(app.ID, map[bool]*apps.App{true: &app}[keeps])
			}
			return c.told(err, app.ID+cmp.Or(text.When(keeps, " is off."), " is removed."))
		})
	}
	list(s, api.AppList, func(c *call, _ api.None) (rows []api.App, _ error) {
		c.teams.Apps.Look(true)
		for _, app := range c.teams.Apps.All() {
			rows = append(rows, c.appRow(app))
		}
		return rows, nil
	})
	stream(s, api.AppRun, func(c *call, in api.AppRunInput, give func(api.Output)) error {
		part, answer, err := c.runApp(in)
		for _, item := range answer.Items {
			answer.Text += "\n" + strings.TrimSpace(text.Line(item.Title)+"  "+text.Line(item.Detail)+"  "+text.Line(cmp.Or(item.Text, item.Link)))
		}
		if words := strings.TrimPrefix(answer.Text, "\n"); words != "" {
			give(api.Output{Title: part.Title, Text: words})
		}
		return err
	})
	list(s, api.AppTools, func(c *call, _ api.None) (rows []api.AgentTool, _ error) {
		for _, tool := range c.turn.Tools() {
			rows = append(rows, api.AgentTool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
		}
		for _, app := range c.teams.Apps.All() {
			for _, p := range app.Parts {
				if p.Kind == apps.Tool && !app.Off && !c.lent() {
					rows = append(rows, api.AgentTool{Name: app.ID + "/" + p.Name, Description: p.Description, Schema: p.Schema, Reads: p.ReadOnly})
				}
			}
		}
		return rows, nil
	})
	one(s, api.AppTool, appTool)
}

func (c *call) appRow(app apps.App) api.App {
	row := api.App{ID: app.ID, Version: string(app.Version), Description: app.Description, Folder: app.Folder, State: api.OnOff(!app.Off), Adds: []string{}}
	if !app.Off && c.teams.Apps.Altered(app.ID) {
		row.State = "changed"
	}
	for _, p := range app.Parts {
		row.Adds = append(row.Adds, cmp.Or(text.When(p.Kind == apps.Command || p.Kind == apps.List, "/"), "the "+string(p.Kind)+" ")+p.Name)
	}
	return row
}

// approveApp starts the app in a folder, once the owner has said yes to its hash. With an id, it must still have that.
func approveApp(c *call, folder, id string) (row api.App, err error) {
	app, err := apps.Inspect(folder)
	if err != nil {
		return row, err
	} else if id != "" && id != app.ID {
		return row, fmt.Errorf("its id is now %s; remove it, and install it again", app.ID)
	} else if err := c.Store.View(func(tx *store.Tx) error {
		if webhooks.Exists(tx, app.ID) && id == "" {
			return fmt.Errorf("%s is a hook's name; give the app another id", app.ID)
		}
		_, err := roster.ParseBotName(tx, app.ID)
		return err
	}); err != nil {
		return row, err
	}
	was, _ := c.teams.Apps.Named(app.ID)
	if was.Sum != app.Sum || was.Folder != folder {
		err = c.confirm("%s %s (%s) runs `%s` as you, with no sandbox, and can post as %s. Its %s in %s have the hash %.16s.%s Approve it?", app.ID, text.Clip(string(app.Version), 20), text.Clip(app.Description, 100),
			app.Command, room.Speaker(c.Store.Me().Handle, app.ID), text.Count(app.Files, "file", "files"), folder, app.Sum, text.When(was.ID != "", " That takes the place of what you approved before."))
	}
	if err == nil {
		app, err = c.teams.Apps.Approve(c.ctx, app)
	}
	return c.appRow(app), err
}

// appInput is what a command, a list or an action is given.
type appInput struct {
	Text    string      `json:"text"`
	You     string      `json:"you"`
	Space   string      `json:"space"`
	Thread  room.ID     `json:"thread"`
	Message *api.Quote  `json:"message,omitempty"`
	Replies []api.Quote `json:"replies,omitzero"`
}

func (c *call) runApp(in api.AppRunInput) (part apps.Part, answer apps.Answer, err error) {
	app, part, err := c.teams.Apps.Find(strings.TrimPrefix(in.Name, "/"))
	if err != nil {
		return part, answer, err
	} else if (part.Kind == apps.Action) != (in.Message != "") {
		return part, answer, api.UsageError("an action needs --message, and nothing else takes it")
	}
	var w talk.Where
	given := appInput{Text: in.Text, You: c.Store.Me().Handle}
	if err := c.Store.View(func(tx *store.Tx) (err error) {
		if w, err = c.where(tx, api.Where{Space: in.Space, To: in.To, Thread: cmp.Or(in.Message, in.Thread)}); err != nil || in.Message == "" {
			return err
		}
		m, _ := talk.Find(tx, in.Message)
		replies, _ := talk.Page(tx, w, nil, maxQuoted)
		if given.Replies = append([]api.Quote{}, quotes(tx, replies...)...); quotes(tx, m) == nil {
			return errors.New("that message was deleted")
		}
		given.Message = &quotes(tx, m)[0]
		return nil
	}); err != nil {
		return part, answer, err
	}
	given.Space, given.Thread = spaceName(c.Store.Rules(), w.Space, c.Store.Me().ID), w.Thread
	arguments, _ := json.Marshal(given) // it has only texts and times
	if part.Kind == apps.Tool {
		arguments = []byte(cmp.Or(in.Text, "{}"))
	}
	if !json.Valid(arguments) {
		return part, answer, api.UsageError("give a tool its arguments as JSON")
	}
	answer, err = c.callApp(app, part, arguments, w)
	return part, answer, err
}

// callApp posts what an app answers for the conversation.
func (c *call) callApp(app apps.App, part apps.Part, arguments []byte, w talk.Where) (apps.Answer, error) {
	answer, err := c.teams.Apps.Call(c.ctx, app, part, arguments)
	if err != nil || answer.Post == "" {
		return answer, err
	}
	return answer, c.change(func(tx *store.Tx) (string, error) {
		e, err := c.Agents.Post(tx, app.ID, w, answer.Post, c.Key)
		return fmt.Sprintf("%s posted %s in %s.", app.ID, e.ID.Short(), label(tx, w.Space)), err
	})
}

func appTool(c *call, in api.AgentCall) (string, error) {
	for _, tool := range c.turn.Tools() {
		if tool.Name == in.Name {
			return tool.Call(c.ctx, in.Arguments)
		}
	}
	app, part, err := c.teams.Apps.Find(in.Name)
	if err != nil || part.Kind != apps.Tool || c.lent() {
		return "", cmp.Or(err, errors.New("that is no tool for this turn"))
	} else if !part.ReadOnly {
		if err := c.permit(driver.Permission{Tool: app.ID + "'s " + part.Name, Title: "Use the app " + app.ID + "'s tool " + part.Name, Detail: driver.Arguments([]byte(in.Arguments))}); err != nil {
			return "", err
		}
	}
	space, err := store.Read(c.Store, c.ownSpace)
	if err != nil {
		return "", err
	}
	w := talk.Where{Space: space}
	if c.turn != nil {
		w.Thread = c.turn.Ask.Root()
	}
	answer, err := c.callApp(app, part, in.Arguments, w)
	return answer.Text, err
}

func (s *sheet) appRows() error {
	s.Title = "Apps"
	for _, app := range s.teams.Apps.All() {
		row := s.appRow(app)
		s.heading(app.ID + " " + string(app.Version) + ": " + app.Description)
		for _, p := range app.Parts {
			if row.State == "on" && (p.Kind == apps.Command || p.Kind == apps.List) {
				s.row(s.typedAs(app.ID+"/"+p.Name), p.Description, api.Do(api.TypeCommand, s.typedAs(app.ID+"/"+p.Name)+" "))
			}
		}
		s.row(map[string]string{"on": "Reload ", "off": "Turn on ", "changed": "Approve the changes to "}[row.State]+app.ID, "", api.Do(api.AppReload.Name, app.ID))
		if !app.Off {
			s.setter("Turn off "+app.ID, "", api.Do(api.AppDisable.Name, app.ID))
		}
	}
	return s.orElse("There are none. /app install FOLDER adds one, and /app new FOLDER makes one.")
}

// appList is of an app's list, and any text after that.
func (s *sheet) appList() error {
	name, words, _ := strings.Cut(s.Of, " ")
	part, answer, err := s.runApp(api.AppRunInput{NameInput: api.NameInput{Name: name}, Text: words})
	s.Title, s.Note = cmp.Or(part.Title, name), snippet(answer.Text)
	for _, item := range answer.Items {
		row := api.SheetRow{Label: cmp.Or(snippet(item.Title), "·"), Value: snippet(item.Detail), Text: snippet(item.Text)}
		if strings.HasPrefix(item.Link, "http") || room.IsLink(item.Link) {
			row.Do = api.Do(api.LinkCommand, item.Link)
		} else if item.Fill != "" {
			row.Do = api.Do(api.TypeCommand, text.Clean(item.Fill))
		}
		s.Rows = append(s.Rows, row)
	}
	return cmp.Or(err, s.orElse(cmp.Or(s.Note, "It has nothing.")))
}
