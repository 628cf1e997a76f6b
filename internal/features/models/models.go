// Package models keeps the owner's endpoints and models in models.yaml, and their MCP servers in mcp.yaml.
// The rules are in agents/driver/endpoint.
package models

import (
	"fmt"
	"strconv"
	"strings"

	"teamroom/agents/driver/endpoint"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/serve"
	"teamroom/room/people"
)

// maxPrice bounds the dollars for a million tokens.
const maxPrice = 1e6

// Deps is what the feature uses.
type Deps struct {
	Settings *settings.Settings
	Models   *settings.File[endpoint.Models]
	Servers  *settings.File[endpoint.Servers]
	// Env is the daemon's environment, which may hold keys.
	Env proc.Env
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Models, d.listModels)
	serve.Do(r, api.ModelAdd, d.addModel)
	serve.Do(r, api.ModelRemove, d.removeModel)
	d.registerEndpoints(r)
	d.registerServers(r)
}

// editModels changes models.yaml, and gives a hint if that worked.
func (d Deps) editModels(req *serve.Request, hint string, change func(*endpoint.Models) error) error {
	err := d.Models.Edit(func(models *endpoint.Models) error {
		if err := change(models); err != nil {
			return err
		}
		models.SettleDefault()
		return nil
	})
	if err != nil {
		return err
	}
	req.Hint(hint)
	return nil
}

func (d Deps) listModels(req *serve.Request, _ api.None) ([]api.Model, error) {
	d.Settings.Reload()
	var rows []api.Model
	for i, model := range d.Models.Get().All() {
		rows = append(rows, api.Model{
			Name:      model.Name,
			URL:       model.URL,
			Default:   i == 0,
			GoodAt:    model.GoodAt,
			Reasoning: append([]string{}, model.Reasoning...),
			Price:     append([]float64{}, model.Price...),
		})
	}
	for _, problem := range d.Settings.Problems() {
		req.Hintf("Note: %v.", problem)
	}
	return rows, nil
}

func (d Deps) addModel(req *serve.Request, in api.ModelInput) error {
	price, err := parsePrice(in.Price)
	if err != nil {
		return err
	}
	name, id, _ := strings.Cut(in.Name, "/")
	if id == "" {
		return api.UsageError("give the endpoint's name, a slash and the model's id")
	}
	hint := "Enabled " + in.Name + "."
	if in.Context != nil && *in.Context > 0 && *in.Context < endpoint.LeastContext {
		hint += fmt.Sprintf(" A context of %d tokens is too small to work with tools; it should have %d or more.",
			*in.Context, endpoint.LeastContext)
	}
	return d.editModels(req, hint, func(models *endpoint.Models) error {
		if err := models.Enable(name, id, func(notes *endpoint.Notes) { updateNotes(notes, in, price) }); err != nil {
			return err
		}
		if in.Default {
			models.Default = in.Name
		}
		return nil
	})
}

// updateNotes changes those of a model's notes that were given.
func updateNotes(notes *endpoint.Notes, in api.ModelInput, price []float64) {
	if in.GoodAt != "" {
		notes.GoodAt = in.GoodAt
	}
	if in.Context != nil {
		notes.Context = *in.Context
	}
	if in.Reasoning != "" {
		notes.Reasoning = people.SplitList(in.Reasoning)
	}
	if price != nil {
		notes.Price = price
	}
}

func parsePrice(typed string) ([]float64, error) {
	var price []float64
	for _, number := range people.SplitList(typed) {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(number, "$"), 64)
		inRange := dollars < maxPrice // which NaN is not
		if err != nil || !inRange {
			return nil, api.UsageError("give the price as two numbers, such as 1.25,10")
		}
		price = append(price, dollars)
	}
	return price, nil
}

func (d Deps) removeModel(req *serve.Request, in api.NameInput) error {
	return d.editModels(req, "Disabled.", func(models *endpoint.Models) error { return models.Disable(in.Name) })
}
