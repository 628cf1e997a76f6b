package driver

import (
	"context"
	"time"
)

// MaxListingTime is how long a Lister is given for one list.
const MaxListingTime = 20 * time.Second

// Lister is a Driver whose agent can say what may be chosen for a turn. It asks no model, and starts none of a project's hooks or servers.
type Lister interface {
	// Models lists those that the owner's account offers, in the agent's own order.
	Models(ctx context.Context) ([]Model, error)
	// Commands lists the owner's own slash commands and skills, and those of the project in a folder, if one is given.
	Commands(ctx context.Context, folder string) ([]Command, error)
}

// Model is one that a turn can be given.
type Model struct {
	// Name is what a person types, and what Turn.Model takes.
	Name, Description string
	// ID is the full id that the name stands for, if it is a short one.
	ID string
	// Efforts is what Turn.Effort takes with this model, from the least. It is empty if the model has no such setting.
	Efforts []string
	// Default marks the one that a turn has if it names none.
	Default bool
}

// Command is a slash command or a skill.
type Command struct {
	// Name has no slash.
	Name, Description string
}

// Invocation is a Command as its owner has sent it.
type Invocation struct {
	Name, Arguments string
}
