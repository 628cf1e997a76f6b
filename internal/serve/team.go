package serve

import (
	"context"
	"errors"

	"teamroom/room"
	"teamroom/room/store"
)

// Team is an open team, as the server and the features that span teams see it.
type Team struct {
	Store    *store.Store
	Registry *Registry
	// Off reports whether the team is turned off on this machine.
	Off func() bool
	// Problem says what keeps this machine from the team, if anything does.
	Problem func() error
}

// ID is the hash of the team's first event.
func (t *Team) ID() room.ID { return t.Store.Rules().Team }

// Teams is the teams on this machine. There is always at least one.
type Teams interface {
	All() []*Team
	// Current is the team that a command means if it names none.
	Current() *Team
	// Named finds a team by its name or its id. The empty name is the current team's.
	Named(name string) (*Team, error)
	// Broken says why some teams did not open, and why the current one did not if it is among them.
	Broken() (all []error, current error)
	// AwaitRepair returns once no team's store is closed for a repair.
	AwaitRepair(ctx context.Context) error
}

// UpdateEach makes the same change in every team that this version can read. One team's failure does not stop the rest.
func UpdateEach(teams Teams, change func(*store.Tx) error) error {
	var failures []error
	for _, team := range teams.All() {
		if team.Store.Rules().Outdated() == nil {
			failures = append(failures, team.Store.Update(change))
		}
	}
	return errors.Join(failures...)
}
