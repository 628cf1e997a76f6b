package models

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/agents/driver/endpoint"
	"teamroom/agents/jobs"
	"teamroom/internal/api"
	"teamroom/internal/serve"
)

func (d Deps) registerServers(r *serve.Registry) {
	serve.List(r, api.Servers, d.listServers)
	serve.Do(r, api.ServerAdd, d.addServer)
	serve.List(r, api.ServerImport, d.importServers)
	serve.Do(r, api.ServerOn, d.serverHandler((*endpoint.Servers).TurnOn))
	serve.Do(r, api.ServerOff, d.serverHandler((*endpoint.Servers).TurnOff))
	serve.Do(r, api.ServerRemove, d.serverHandler((*endpoint.Servers).Remove))
}

// serverHandler returns the handler that makes a change to the server with a name.
func (d Deps) serverHandler(change func(all *endpoint.Servers, name string) error) func(*serve.Request, api.NameInput) error {
	return func(_ *serve.Request, in api.NameInput) error {
		return d.Servers.Edit(func(all *endpoint.Servers) error { return change(all, in.Name) })
	}
}

func (d Deps) listServers(*serve.Request, api.None) ([]api.Server, error) {
	return serverRows(d.Servers.Get()), nil
}

func serverRows(all endpoint.Servers) []api.Server {
	var rows []api.Server
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, api.Server{Name: name, On: !all[name].Off, Runs: all[name].String()})
	}
	return rows
}

func (d Deps) addServer(req *serve.Request, in api.ServerInput) error {
	server := parseServer(req, jobs.Words(in.Command))
	server.Env = map[string]string{}
	for _, pair := range in.Env {
		name, value, _ := strings.Cut(pair, "=")
		server.Env[name] = cmp.Or(value, "${"+name+"}")
	}
	err := d.Servers.Edit(func(all *endpoint.Servers) error {
		all.Put(in.Name, server)
		return nil
	})
	if err != nil {
		return err
	}
	req.Hint("Added. Your endpoints' agents may call it in your own turns.")
	return nil
}

// parseServer reads an address, or a program and its arguments.
func parseServer(req *serve.Request, words []string) endpoint.Server {
	first := words[0]
	if strings.HasPrefix(first, "http") && strings.Contains(first, "://") {
		return endpoint.Server{URL: first}
	}
	if strings.Contains(first, "/") {
		first = req.Path(first)
	}
	return endpoint.Server{Command: first, Args: words[1:]}
}

func (d Deps) importServers(req *serve.Request, in api.ImportServersInput) ([]api.Server, error) {
	if in.From != "claude" && in.From != "codex" {
		return nil, api.UsageError("give claude or codex")
	}
	theirs, err := endpoint.ServersOf(d.Env, in.From)
	if err != nil {
		return nil, err
	}
	if len(theirs) == 0 {
		return nil, fmt.Errorf("%s's own settings name no MCP server", in.From)
	}
	var added endpoint.Servers
	err = d.Servers.Edit(func(all *endpoint.Servers) error {
		var skipped []string
		added, skipped = all.Import(in.From, theirs)
		for _, name := range skipped {
			req.Hintf("You have %s already.", name)
		}
		return nil
	})
	return serverRows(added), err
}
