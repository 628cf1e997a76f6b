// Package apps runs the owner's apps: folders with a manifest, and a program that speaks MCP on standard input and output.
//
// All that an app adds is one of its MCP tools, whose _meta says as what: a command, an action on a message, a list, or
// a tool for agents. It runs only while its files have the hash that its owner approved (hash.go). One Host keeps the
// apps and their processes (process.go) for all the machine's teams.
package apps

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/room"
)

const maxParts = 50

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

// isSlashCommand reports whether the part is typed in the field.
func (p Part) isSlashCommand() bool { return p.Kind == Command || p.Kind == List }

// App is an app as its owner approved it.
type App struct {
	Manifest
	// Sum is the hash of the Files in its Folder.
	Folder, Sum string
	Files       int
	Off         bool
	Parts       []Part
}

// fullName returns a part's name as APP/NAME, which no other part has.
func (a App) fullName(part Part) string { return a.ID + "/" + part.Name }

// inspect reads an app's folder, and runs nothing.
func inspect(folder string) (App, error) {
	manifest, err := readManifest(folder)
	if err != nil {
		return App{}, err
	}
	sum, files, err := hashFolder(folder, byContent)
	return App{Manifest: manifest, Folder: folder, Sum: sum, Files: files}, err
}

// listParts asks a running app what it adds.
func listParts(ctx context.Context, session *mcp.ClientSession) ([]Part, error) {
	var parts []Part
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		part, err := partOf(tool)
		if err != nil {
			return nil, err
		}
		if len(parts) == maxParts {
			return nil, fmt.Errorf("it has over %d tools", maxParts)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func partOf(tool *mcp.Tool) (Part, error) {
	named, _ := tool.Meta["teamroom/kind"].(string)
	kind := cmp.Or(Kind(named), Tool)
	if !slices.Contains([]Kind{Command, Action, List, Tool}, kind) {
		return Part{}, fmt.Errorf("its tool %.40q must be a command, an action, a list or a tool", tool.Name)
	}
	if tool.Name != room.Slug(tool.Name) {
		return Part{}, fmt.Errorf("its tool %.40q must have a name of letters, digits, - and _, such as %s", tool.Name, room.Slug(tool.Name))
	}
	schema, err := json.Marshal(tool.InputSchema)
	return Part{
		Kind:        kind,
		Name:        tool.Name,
		Title:       cmp.Or(tool.Title, tool.Name),
		Description: tool.Description,
		Schema:      schema,
		ReadOnly:    tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
	}, err
}
