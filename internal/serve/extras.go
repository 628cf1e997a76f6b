package serve

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"teamroom/internal/api"
)

// Extra is a slash command, or an action on a message, that the owner has added.
type Extra struct {
	api.Extra
	// Key is how its feature knows it, which stays the same if its name has to change.
	Key string
}

// Extras are those of every feature, each with a name that no other has, nor any of teamroom's commands.
type Extras []Extra

// AllExtras returns the extras as they are now. Of those that want one name, the first has it.
func (r *Registry) AllExtras() Extras {
	var all Extras
	for _, list := range r.Extras.All() {
		for _, extra := range list() {
			wanted := slashName(extra.Name)
			extra.Name = wanted
			for number := 2; all.hasName(extra); number++ {
				extra.Name = fmt.Sprint(wanted, "-", number)
			}
			all = append(all, extra)
		}
	}
	return all
}

func (all Extras) hasName(of Extra) bool {
	return slices.ContainsFunc(all, func(other Extra) bool { return other.Name == of.Name && other.OnMessage == of.OnMessage })
}

// TypedAs returns what is typed in the field for the extra with a key, such as "/deploy".
func (all Extras) TypedAs(key string) string {
	for _, extra := range all {
		if extra.Key == key {
			return "/" + extra.Name
		}
	}
	return "/" + slashName(path.Base(key))
}

// slashName returns a name in small letters, with "my-" before it if it is that of one of teamroom's commands.
func slashName(name string) string {
	name = strings.ToLower(name)
	for _, command := range api.All() {
		spec := command.Describe()
		if spec.Slash == name || spec.Name == name || slices.Contains(spec.Aliases, name) {
			return "my-" + name
		}
	}
	return name
}
