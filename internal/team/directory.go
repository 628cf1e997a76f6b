package team

import (
	"context"
	"fmt"
	"slices"

	"teamroom/internal/features/backup"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/sync/invite"
)

// directory is a Set as the server and the features see it. They are below this package, so they know a team only as a serve.Team.
type directory struct {
	set *Set
}

func served(t *Team, err error) (*serve.Team, error) {
	if err != nil {
		return nil, err
	}
	return t.served, nil
}

// with calls act with the open team that a feature means.
func (d directory) with(team *serve.Team, act func(*Team) error) error {
	t := d.set.withID(team.ID())
	if t == nil {
		return fmt.Errorf("%s is no longer on this machine", team.Store.Rules().Name)
	}
	return act(t)
}

func (d directory) All() []*serve.Team {
	var all []*serve.Team
	for _, t := range d.set.All() {
		all = append(all, t.served)
	}
	return all
}

func (d directory) Current() *serve.Team                    { return d.set.Current().served }
func (d directory) Named(name string) (*serve.Team, error)  { return served(d.set.Named(name)) }
func (d directory) Broken() (all []error, current error)    { return d.set.Broken() }
func (d directory) AwaitRepair(ctx context.Context) error   { return d.set.AwaitRepair(ctx) }
func (d directory) Create(name string) (*serve.Team, error) { return served(d.set.Create(name)) }
func (d directory) Use(team *serve.Team) error              { return d.with(team, d.set.Use) }
func (d directory) Forget(team *serve.Team) error           { return d.with(team, d.set.Forget) }
func (d directory) KeyDamage(team *serve.Team) error        { return d.with(team, (*Team).KeyDamage) }

func (d directory) Join(ctx context.Context, code invite.Code) (*serve.Team, error) {
	return served(d.set.Join(ctx, code))
}

func (d directory) Turn(team *serve.Team, on bool) error {
	return d.with(team, func(t *Team) error { return d.set.Turn(t, on) })
}

func (d directory) Backup(file string) error                          { return d.set.Backup(file) }
func (d directory) Restore(file string) (backup.RestoreReport, error) { return d.set.Restore(file) }

func (d directory) Repair(team *serve.Team) (repaired backup.Team, err error) {
	if err := d.with(team, d.set.Repair); err != nil {
		return repaired, err
	}
	// The team is looked up again, as the repair has opened it anew.
	err = d.with(team, func(t *Team) error {
		repaired = t.storedData()
		return nil
	})
	return repaired, err
}

// teamAt returns the team in which a space's folder holds a directory, or nil. The current team is asked first.
func (d directory) teamAt(dir string) (*serve.Team, error) {
	for _, t := range slices.Insert(d.set.All(), 0, d.set.Current()) {
		space, err := store.Read(t.Store, func(tx *store.Tx) room.SpaceID { return t.Places.SpaceAt(tx, dir) })
		if err != nil {
			return nil, err
		}
		if !space.IsZero() {
			return t.served, nil
		}
	}
	return nil, nil
}
