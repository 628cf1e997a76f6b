package endpoint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file has the changes that commands make to models.yaml and mcp.yaml.

const maxKeyLength = 2000

// ParseKey reads a key as it was pasted.
func ParseKey(pasted string) (string, error) {
	key := strings.TrimSpace(pasted)
	unprintable := strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' })
	if key == "" || len(key) > maxKeyLength || unprintable {
		return "", errors.New("that is not an API key: a key has up to 2000 characters and no spaces")
	}
	return key, nil
}

// Endpoint returns the endpoint with a name.
func (m Models) Endpoint(name string) (Endpoint, error) {
	named, found := m.Endpoints[name]
	if !found {
		return Endpoint{}, fmt.Errorf("there is no endpoint %.20q; `teamroom endpoint add` adds one", name)
	}
	return named, nil
}

// HasAddress reports whether any endpoint is at an address.
func (m Models) HasAddress(address string) bool {
	for _, one := range m.Endpoints {
		if one.URL == address {
			return true
		}
	}
	return false
}

// Enable adds a model to an endpoint if that lacks it, and changes the model's notes.
func (m *Models) Enable(name, id string, change func(*Notes)) error {
	named, err := m.Endpoint(name)
	if err != nil {
		return err
	}
	notes := named.Models[id]
	change(&notes)
	m.Put(name, named) // which gives it a map of models, if it had none
	m.Endpoints[name].Models[id] = notes
	return nil
}

// Disable removes the model that Find finds.
func (m *Models) Disable(name string) error {
	model, found := m.Find(name)
	if !found {
		return fmt.Errorf("there is no model %.60q; `teamroom models` lists them", name)
	}
	delete(model.Models, model.ID)
	return nil
}

// SettleDefault names the default model in full. If that has gone, the first takes its place.
func (m *Models) SettleDefault() {
	all := m.All()
	m.Default = ""
	if len(all) > 0 {
		m.Default = all[0].Name
	}
}

// TurnOn lets agents call a server.
func (all *Servers) TurnOn(name string) error {
	return all.change(name, func(server *Server) { server.Off = false })
}

// TurnOff keeps agents from calling a server.
func (all *Servers) TurnOff(name string) error {
	return all.change(name, func(server *Server) { server.Off = true })
}

func (all *Servers) change(name string, change func(*Server)) error {
	server, err := all.named(name)
	if err != nil {
		return err
	}
	change(&server)
	all.Put(name, server)
	return nil
}

// Remove removes a server.
func (all *Servers) Remove(name string) error {
	if _, err := all.named(name); err != nil {
		return err
	}
	delete(*all, name)
	return nil
}

func (all Servers) named(name string) (Server, error) {
	server, found := all[name]
	if !found {
		return Server{}, fmt.Errorf("there is no MCP server %.40q; `teamroom mcp-server list` shows them", name)
	}
	return server, nil
}

// Import adds references to the servers of another agent's settings. It skips those whose names are taken.
func (all *Servers) Import(agent string, theirs Servers) (added Servers, skipped []string) {
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		if _, taken := (*all)[name]; taken {
			skipped = append(skipped, name)
			continue
		}
		enabled := theirs[name].Enabled
		imported := Server{From: agent, Off: enabled != nil && !*enabled}
		added.Put(name, imported)
		all.Put(name, imported)
	}
	return added, skipped
}
