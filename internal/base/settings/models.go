package settings

import (
	"fmt"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// AllModels is the model of an entry of lent_models that lends every model and effort of its agent.
const AllModels = "all"

// ModelEntry is an entry of lent_models or more_models.
type ModelEntry struct {
	Agent, Model string
	// Effort is the highest level that is lent with the model. Without one, only the default is.
	Effort string
}

var modelEntry = lazyregexp.New(`^([A-Za-z][A-Za-z0-9-]{0,23}) *= *(\w[\w.:/@+\[\]-]{0,159})(?: +(\w{1,24}))?$`)

func parseModelEntry(typed string) (ModelEntry, bool) {
	parts := modelEntry.FindStringSubmatch(typed)
	if parts == nil {
		return ModelEntry{}, false
	}
	return ModelEntry{Agent: strings.ToLower(parts[1]), Model: parts[2], Effort: parts[3]}, true
}

func parseModelEntries(typed []string) []ModelEntry {
	var entries []ModelEntry
	for _, one := range typed {
		if entry, ok := parseModelEntry(one); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// LentModelEntries returns the models that others may choose.
func (c Config) LentModelEntries() []ModelEntry { return parseModelEntries(c.LentModels) }

// MoreModelEntries returns the models that the agents take but do not list.
func (c Config) MoreModelEntries() []ModelEntry { return parseModelEntries(c.MoreModels) }

func lentModels(value *[]string) Setting {
	setting := list("lent_models", "Models that teammates may choose, such as claude=opus, or claude=opus high to cap the effort", value)
	takes := func(entry ModelEntry) bool { return entry.Effort == "" || !strings.EqualFold(entry.Model, AllModels) }
	return withModelEntries(setting, value, takes, "claude=sonnet, claude=opus high or claude=all")
}

func moreModels(value *[]string) Setting {
	setting := list("more_models", "Models that an agent takes but does not list, each as AGENT=ID", value)
	takes := func(entry ModelEntry) bool { return entry.Effort == "" }
	return withModelEntries(setting, value, takes, "AGENT=ID")
}

// withModelEntries returns a list that refuses any entry that is no ModelEntry, or that takes does not allow.
func withModelEntries(setting Setting, value *[]string, takes func(ModelEntry) bool, examples string) Setting {
	setList := setting.set
	setting.set = func(values []string) error {
		if err := setList(values); err != nil {
			return err
		}
		for _, typed := range *value {
			if entry, ok := parseModelEntry(typed); !ok || !takes(entry) {
				return fmt.Errorf("%.40q is not written like %s", typed, examples)
			}
		}
		return nil
	}
	return setting
}
