package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"teamroom/agents/driver/endpoint"
	"teamroom/agents/jobs"
	"teamroom/internal/api"
)

// engineCommands keep models.yaml and mcp.yaml.
func (s *Server) engineCommands() {
	do(s, api.EndpointAdd, addEndpoint)
	do(s, api.EndpointKey, func(c *call, in api.NameInput) error {
		e, err := endpointNamed(c.teams.Models.Get(), in.Name)
		key := strings.TrimSpace(c.Secret)
		if err == nil && (key == "" || len(key) > 2000 || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' })) {
			err = errors.New("that is no key: one has up to 2000 letters, digits and signs, and no space")
		} else if err == nil {
			err = e.Keep(c.ctx, key)
		}
		if err != nil {
			return err
		}
		return c.editModels("The key is in the system's keychain.", func(m *endpoint.Models) error {
			m.Put(in.Name, endpoint.Endpoint{URL: e.URL, Key: endpoint.InKeychain})
			return nil
		})
	})
	list(s, api.EndpointOffers, func(c *call, in api.NameInput) (rows []api.Text, err error) {
		e, err := endpointNamed(c.teams.Models.Get(), in.Name)
		key, noKey := e.Secret(c.ctx, c.teams.Env)
		if err = cmp.Or(err, noKey); err != nil {
			return nil, err
		}
		ids, err := e.Offered(c.ctx, key)
		for _, id := range ids {
			rows = append(rows, api.Text{Text: in.Name + "/" + id})
		}
		return rows, err
	})
	do(s, api.EndpointRemove, func(c *call, in api.NameInput) error {
		return c.editModels("Removed.", func(m *endpoint.Models) error {
			e, err := endpointNamed(*m, in.Name)
			delete(m.Endpoints, in.Name)
			shared := slices.ContainsFunc(slices.Collect(maps.Values(m.Endpoints)), func(o endpoint.Endpoint) bool { return o.URL == e.URL })
			if e.Key == endpoint.InKeychain && !shared && e.Forget(c.ctx) != nil {
				c.hint("Its key could not be taken out of the keychain, where it is under teamroom.")
			}
			return err
		})
	})
	list(s, api.Models, func(c *call, _ api.None) (rows []api.Model, _ error) {
		c.teams.Settings.Reload()
		for i, m := range c.teams.Models.Get().All() {
			rows = append(rows, api.Model{Name: m.Name, URL: m.URL, Default: i == 0, GoodAt: m.GoodAt, Reasoning: append([]string{}, m.Reasoning...), Price: append([]float64{}, m.Price...)})
		}
		for _, problem := range c.teams.Settings.Problems() {
			c.hint("Note: %v.", problem)
		}
		return rows, nil
	})
	do(s, api.ModelAdd, addModel)
	do(s, api.ModelRemove, func(c *call, in api.NameInput) error {
		return c.editModels("Disabled.", func(m *endpoint.Models) error {
			model, found := m.Find(in.Name)
			if delete(model.Models, model.ID); !found {
				return fmt.Errorf("there is no model %.60q; `teamroom models` lists them", in.Name)
			}
			return nil
		})
	})
	list(s, api.Servers, func(c *call, _ api.None) ([]api.Server, error) { return serverRows(c.teams.Servers.Get()), nil })
	do(s, api.ServerAdd, addServer)
	list(s, api.ServerImport, importServers)
	do(s, api.ServerOn, func(c *call, in api.NameInput) error {
		return c.editServer(in.Name, func(s *endpoint.Server) { s.Off = false })
	})
	do(s, api.ServerOff, func(c *call, in api.NameInput) error {
		return c.editServer(in.Name, func(s *endpoint.Server) { s.Off = true })
	})
	do(s, api.ServerRemove, func(c *call, in api.NameInput) error { return c.editServer(in.Name, nil) })
}

func endpointNamed(m endpoint.Models, name string) (endpoint.Endpoint, error) {
	e, found := m.Endpoints[name]
	if !found {
		return e, fmt.Errorf("there is no endpoint %.20q; `teamroom endpoint add` adds one", name)
	}
	return e, nil
}

// editModels changes models.yaml. If the default has gone, the first takes its place.
func (c *call) editModels(told string, change func(*endpoint.Models) error) error {
	err := c.teams.Models.Edit(func(m *endpoint.Models) error {
		err := change(m)
		if all := m.All(); len(all) > 0 {
			m.Default = all[0].Name
		} else {
			m.Default = ""
		}
		return err
	})
	return c.told(err, told)
}

func addEndpoint(c *call, in api.EndpointInput) error {
	e := endpoint.Endpoint{URL: in.URL, Models: map[string]endpoint.Notes{}}
	for _, id := range in.Models {
		e.Models[id] = endpoint.Notes{}
	}
	told := "Added. If it needs a key, give that with `teamroom endpoint key " + in.Name + "`."
	if in.Variable != "" {
		if e.Key, told = "$"+strings.TrimPrefix(in.Variable, "$"), "Added."; c.teams.Env.Get(e.Key[1:]) == "" {
			told += " The daemon does not have that variable yet: set it, then run `teamroom daemon stop`."
		}
	}
	if len(in.Models)+len(c.teams.Models.Get().Endpoints[in.Name].Models) == 0 {
		told += " `teamroom endpoint offers " + in.Name + "` lists its models, and `teamroom model add` enables one."
	}
	return c.editModels(told, func(m *endpoint.Models) error { m.Put(in.Name, e); return nil })
}

func addModel(c *call, in api.ModelInput) error {
	name, id, _ := strings.Cut(in.Name, "/")
	var price []float64
	for _, typed := range words(in.Price) {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(typed, "$"), 64)
		if price = append(price, dollars); err != nil || !(dollars < 1e6) {
			return api.UsageError("give the price as two numbers, such as 1.25,10")
		}
	}
	if id == "" {
		return api.UsageError("give the endpoint's name, a slash and the model's id")
	}
	told := "Enabled " + in.Name + "."
	if in.Context != nil && *in.Context > 0 && *in.Context < endpoint.LeastContext {
		told += fmt.Sprintf(" A context of %d tokens is too small to work with tools; it should have %d or more.", *in.Context, endpoint.LeastContext)
	}
	return c.editModels(told, func(m *endpoint.Models) error {
		e, err := endpointNamed(*m, name)
		notes := e.Models[id]
		notes.GoodAt, notes.Context = cmp.Or(in.GoodAt, notes.GoodAt), *cmp.Or(in.Context, &notes.Context)
		if in.Reasoning != "" {
			notes.Reasoning = words(in.Reasoning)
		}
		if price != nil {
			notes.Price = price
		}
		m.Put(name, e)
		if m.Endpoints[name].Models[id] = notes; in.Default {
			m.Default = in.Name
		}
		return err
	})
}

func serverRows(all endpoint.Servers) (rows []api.Server) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		rows = append(rows, api.Server{Name: name, On: !all[name].Off, Runs: all[name].String()})
	}
	return rows
}

func addServer(c *call, in api.ServerInput) error {
	command := jobs.Words(in.Command)
	s := endpoint.Server{Command: command[0], Args: command[1:], Env: map[string]string{}}
	if strings.HasPrefix(s.Command, "http") && strings.Contains(s.Command, "://") {
		s = endpoint.Server{URL: s.Command, Env: s.Env}
	} else if strings.Contains(s.Command, "/") {
		s.Command = c.path(s.Command)
	}
	for _, pair := range in.Env {
		name, value, _ := strings.Cut(pair, "=")
		s.Env[name] = cmp.Or(value, "${"+name+"}")
	}
	err := c.teams.Servers.Edit(func(all *endpoint.Servers) error { all.Put(in.Name, s); return nil })
	return c.told(err, "Added. Your endpoints' agents may call it in your own turns.")
}

func importServers(c *call, in api.ImportServersInput) ([]api.Server, error) {
	if in.From != "claude" && in.From != "codex" {
		return nil, api.UsageError("give claude or codex")
	}
	theirs, err := endpoint.ServersOf(c.teams.Env, in.From)
	if len(theirs) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s's own settings name no MCP server", in.From))
	}
	added := endpoint.Servers{}
	err = c.teams.Servers.Edit(func(all *endpoint.Servers) error {
		for name, s := range theirs {
			if _, there := (*all)[name]; there {
				c.hint("You have %s already.", name)
			} else {
				added[name] = endpoint.Server{From: in.From, Off: !*cmp.Or(s.Enabled, new(true))}
				all.Put(name, added[name])
			}
		}
		return nil
	})
	return serverRows(added), err
}

// editServer changes one, or with no change removes it.
func (c *call) editServer(name string, change func(*endpoint.Server)) error {
	return c.teams.Servers.Edit(func(all *endpoint.Servers) error {
		s, found := (*all)[name]
		if !found {
			return fmt.Errorf("there is no MCP server %.40q; `teamroom mcp-server list` shows them", name)
		}
		if delete(*all, name); change != nil {
			change(&s)
			all.Put(name, s)
		}
		return nil
	})
}
