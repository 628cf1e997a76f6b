package apps

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxReplies is how many of a thread's newest replies an action is given.
const maxReplies = 200

// partInput is what a command, a list or an action is given.
type partInput struct {
	Text    string      `json:"text"`
	You     string      `json:"you"`
	Space   string      `json:"space"`
	Thread  room.ID     `json:"thread"`
	Message *api.Quote  `json:"message,omitempty"`
	Replies []api.Quote `json:"replies,omitzero"`
}

func (d Deps) run(req *serve.Request, in api.AppRunInput, give func(api.Output)) error {
	part, answered, err := d.runPart(req, in)
	if answered.plain() != "" {
		give(api.Output{Title: part.Title, Text: answered.plain()})
	}
	return err
}

// runPart calls a part of any kind for the owner. It returns the part even if the call fails.
func (d Deps) runPart(req *serve.Request, in api.AppRunInput) (Part, answer, error) {
	app, part, err := d.Host.findPart(strings.TrimPrefix(in.Name, "/"))
	if err != nil {
		return part, answer{}, err
	}
	if (part.Kind == Action) != (in.Message != "") {
		return part, answer{}, api.UsageError("an action needs --message, and nothing else takes it")
	}

	var where talk.Where
	var arguments []byte
	err = d.Store.View(func(tx *store.Tx) (err error) {
		where, err = d.Places.Where(req, tx, api.Where{Space: in.Space, To: in.To, Thread: cmp.Or(in.Message, in.Thread)})
		if err != nil {
			return err
		}
		arguments, err = argumentsFor(tx, part, where, in)
		return err
	})
	if err != nil {
		return part, answer{}, err
	}
	answered, err := d.callAndPost(req, app, part, arguments, where)
	return part, answered, err
}

// argumentsFor returns the JSON that a part is given: for a tool what was typed, and else a partInput.
func argumentsFor(tx *store.Tx, part Part, where talk.Where, in api.AppRunInput) ([]byte, error) {
	if part.Kind == Tool {
		arguments := []byte(cmp.Or(in.Text, "{}"))
		if !json.Valid(arguments) {
			return nil, api.UsageError("give a tool its arguments as JSON")
		}
		return arguments, nil
	}

	input := partInput{Text: in.Text, You: tx.Me().Handle, Space: spaces.Name(tx.Rules(), where.Space, tx.Me().ID), Thread: where.Thread}
	if part.Kind == Action {
		message, err := talk.Find(tx, in.Message)
		if err != nil {
			return nil, err
		}
		quoted := rows.Quotes(tx, message)
		if len(quoted) == 0 {
			return nil, errors.New("that message was deleted")
		}
		replies, _ := talk.Page(tx, where, nil, maxReplies)
		input.Message = &quoted[0]
		input.Replies = append([]api.Quote{}, rows.Quotes(tx, replies...)...)
	}
	return json.Marshal(input)
}

// callAndPost calls a part, and posts what its app answers for the conversation.
func (d Deps) callAndPost(req *serve.Request, app App, part Part, arguments []byte, where talk.Where) (answer, error) {
	answered, err := d.Host.call(req.Context, app.ID, part, arguments)
	if err != nil || answered.Post == "" {
		return answered, err
	}
	return answered, req.Change(d.Store, func(tx *store.Tx) (string, error) {
		posted, err := d.Post(tx, app.ID, where, answered.Post, req.Key)
		return fmt.Sprintf("%s posted %s in %s.", app.ID, posted.ID.Short(), spaces.Label(tx, where.Space)), err
	})
}

// listTools lists the tools of the caller's own turn, and unless that is lent, those of the apps.
func (d Deps) listTools(req *serve.Request, _ api.None) ([]api.AgentTool, error) {
	var tools []api.AgentTool
	for _, tool := range caller.Turn(req).Tools() {
		tools = append(tools, api.AgentTool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	if caller.IsLent(req) {
		return tools, nil
	}
	for _, app := range d.Host.all() {
		for _, part := range app.Parts {
			if part.Kind == Tool && !app.Off {
				tools = append(tools, api.AgentTool{Name: app.fullName(part), Description: part.Description, Schema: part.Schema, Reads: part.ReadOnly})
			}
		}
	}
	return tools, nil
}

// callTool calls one of the tools that listTools gives. An app's tool that does more than read needs the owner's permission.
func (d Deps) callTool(req *serve.Request, in api.AgentCall) (string, error) {
	turn := caller.Turn(req)
	for _, tool := range turn.Tools() {
		if tool.Name == in.Name {
			return tool.Call(req.Context, in.Arguments)
		}
	}
	app, part, err := d.Host.findPart(in.Name)
	if err != nil {
		return "", err
	}
	if part.Kind != Tool || caller.IsLent(req) {
		return "", errors.New("that is no tool for this turn")
	}
	if !part.ReadOnly {
		err := d.Access.Permit(req, driver.Permission{
			Tool:   app.ID + "'s " + part.Name,
			Title:  "Use the app " + app.ID + "'s tool " + part.Name,
			Detail: driver.Arguments([]byte(in.Arguments)),
		})
		if err != nil {
			return "", err
		}
	}

	where, err := store.Read(d.Store, func(tx *store.Tx) talk.Where { return talk.Where{Space: d.Access.OwnSpace(req, tx)} })
	if err != nil {
		return "", err
	}
	if turn != nil {
		where.Thread = turn.Ask.Root()
	}
	answered, err := d.callAndPost(req, app, part, in.Arguments, where)
	return answered.Text, err
}
