package coordinator

import (
	"context"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
)

// addEndpoint adds one to models.yaml, if the owner allows it.
func (c *Coordinator) addEndpoint(ctx context.Context, turn *agents.RunningTurn, name string, planned plannedEndpoint) error {
	added := endpoint.Endpoint{URL: planned.URL, Models: map[string]endpoint.Notes{}}
	detail := name + " at " + added.URL
	if planned.Variable != "" {
		added.Key = "$" + strings.TrimPrefix(planned.Variable, "$")
		detail += "\nIt is sent the value of " + added.Key
	}
	for _, model := range planned.Models {
		added.Models[model.ID] = model.Notes
		detail += "\nThe model " + model.ID
	}
	if replaced, exists := c.Models.Get().Endpoints[name]; exists {
		detail += "\nIn place of that at " + replaced.URL
	}

	alone := endpoint.Models{Endpoints: map[string]endpoint.Endpoint{name: added}}
	if err := alone.Validate(); err != nil {
		return err
	}
	permission := driver.Permission{Tool: "an endpoint", Title: "Add an endpoint, to which your specialists' work is sent", Detail: detail}
	if err := turn.Permit(ctx, permission); err != nil {
		return err
	}
	return c.Models.Edit(func(models *endpoint.Models) error {
		models.Put(name, added)
		return nil
	})
}

// addServer adds one to mcp.yaml, if the owner allows it.
func (c *Coordinator) addServer(ctx context.Context, turn *agents.RunningTurn, name string, planned plannedServer) error {
	added := endpoint.Server{Command: planned.Command, Args: planned.Args, URL: planned.URL}
	alone := endpoint.Servers{name: added}
	if err := alone.Validate(); err != nil {
		return err
	}
	permission := driver.Permission{
		Tool:   "an MCP server",
		Title:  "Add an MCP server, which runs as you in your own turns",
		Detail: name + ": " + added.String(),
	}
	if err := turn.Permit(ctx, permission); err != nil {
		return err
	}
	return c.Servers.Edit(func(all *endpoint.Servers) error {
		all.Put(name, added)
		return nil
	})
}
