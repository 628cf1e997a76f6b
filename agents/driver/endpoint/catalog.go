package endpoint

import (
	"context"
	"slices"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

// Models implements driver.Lister. None is the default where there are several, as one is picked for each turn.
func (d Driver) Models(ctx context.Context) ([]driver.Model, error) {
	if err := d.Check(ctx); err != nil {
		return nil, err
	}
	allowed := d.allowed()
	var models []driver.Model
	for _, model := range allowed {
		models = append(models, driver.Model{Name: model.Name, Description: model.GoodAt, Efforts: model.Reasoning, Default: len(allowed) == 1})
	}
	return models, nil
}

// Commands implements driver.Lister. It has none.
func (Driver) Commands(context.Context, string) ([]driver.Command, error) { return nil, nil }

// allowed lists the models that a turn may have, the default first.
func (d Driver) allowed() []Model {
	if only, found := d.Enabled.Find(d.Only); found {
		return []Model{only}
	}
	return d.Enabled.All()
}

// candidates lists the models that have what a turn names: its model, its effort, both or neither.
func (d Driver) candidates(turn driver.Turn) ([]Model, error) {
	models := d.allowed()
	if turn.Model != "" {
		named, found := d.Enabled.Find(turn.Model)
		if !found {
			return nil, driver.Failure("its owner has not enabled the model " + text.Clip(turn.Model, 60))
		}
		if !slices.ContainsFunc(models, func(model Model) bool { return model.Name == named.Name }) {
			return nil, driver.Failure("its soul lets it use only the model " + models[0].Name)
		}
		models = []Model{named}
	}
	if turn.Effort == "" {
		return models, nil
	}
	models = slices.DeleteFunc(models, func(model Model) bool { return !slices.Contains(model.Reasoning, turn.Effort) })
	if len(models) == 0 {
		return nil, driver.Failure("no model that it may use here has the effort " + text.Clip(turn.Effort, 20))
	}
	return models, nil
}
