package choice

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/settings"
)

// lend returns what others may choose of an engine's list, by the owner's entries for that engine.
// It also says what is wrong with each entry that lends nothing, or less than it names.
func lend(list List, entries []settings.ModelEntry) (lent List, problems []error) {
	if len(list) == 0 || len(entries) == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(entries, func(entry settings.ModelEntry) bool { return strings.EqualFold(entry.Model, settings.AllModels) }) {
		return list, nil
	}
	// efforts has, for each model that is lent, how many of its levels are.
	efforts := map[string]int{Default: 0}
	for _, entry := range entries {
		model, found := list.find(entry.Model)
		if !found {
			problems = append(problems, fmt.Errorf("lent_models: %s has no model %.40q; it has %s", entry.Agent, entry.Model, list.names()))
			continue
		}
		levels := indexFold(model.Efforts, entry.Effort) + 1
		if levels == 0 && entry.Effort != "" {
			problems = append(problems, fmt.Errorf("lent_models: %s's model %s has no effort %.40q", entry.Agent, model.Name, entry.Effort))
		}
		efforts[model.Name] = max(efforts[model.Name], levels)
	}
	for _, model := range list {
		if levels, isLent := efforts[model.Name]; isLent {
			model.Efforts = model.Efforts[:levels]
			lent = append(lent, model)
		}
	}
	return lent.cleaned(), problems
}
