package serve

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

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
	type slot struct {
		name      string
		onMessage bool
	}
	var all Extras
	taken := map[slot]bool{}
	for _, list := range r.Extras.All() {
		for _, extra := range list() {
			wanted := slashName(extra.Name)
			extra.Name = wanted
			for number := 2; taken[slot{extra.Name, extra.OnMessage}]; number++ {
				extra.Name = fmt.Sprint(wanted, "-", number)
			}
			taken[slot{extra.Name, extra.OnMessage}] = true
			all = append(all, extra)
		}
	}
	return all
}

// TypedAs returns what is typed in the field for the extra with a key, such as "/deploy".
func (all Extras) TypedAs(key string) string {
	for i := range all {
		if all[i].Key == key {
			return "/" + all[i].Name
		}
	}
	return "/" + slashName(path.Base(key))
}

// slashName returns a name in small letters, with "my-" before it if it is that of one of teamroom's commands.
func slashName(name string) string {
	name = strings.ToLower(name)
	if commandNames()[name] {
		return "my-" + name
	}
	return name
}

// commandNames holds every name that one of teamroom's commands goes by.
var commandNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, command := range api.All() {
		spec := command.Describe()
		for _, name := range slices.Concat(spec.Aliases, []string{spec.Slash, spec.Name}) {
			names[name] = true
		}
	}
	return names
})
