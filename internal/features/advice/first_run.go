package advice

import (
	"slices"
	"sync/atomic"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// unwelcomed has one row in a machine's very first team, until its owner has seen the welcome or has begun without it.
var unwelcomed = store.NewTable[bool]("unwelcomed")

var ownerKey = []byte("owner")

// ExpectNewcomer marks a team as the one that a machine's first run has made.
func ExpectNewcomer(tx *store.Tx) error {
	unwelcomed.Put(tx, ownerKey, true)
	return nil
}

// firstRun knows whether the welcome is still due.
type firstRun struct {
	store *store.Store
	// isOver saves each later command a read of the store.
	isOver atomic.Bool
}

func (f *firstRun) isDue() (bool, error) {
	if f.isOver.Load() {
		return false, nil
	}
	due, err := store.Read(f.store, func(tx *store.Tx) bool {
		_, found := unwelcomed.Get(tx, ownerKey)
		return found
	})
	if err == nil && !due {
		f.isOver.Store(true)
	}
	return due, err
}

func (f *firstRun) end() error {
	return f.store.Update(func(tx *store.Tx) error {
		unwelcomed.Delete(tx, ownerKey)
		return nil
	})
}

func (f *firstRun) fillOverview(_ *serve.Request, overview *api.Overview) (err error) {
	overview.FirstRun, err = f.isDue()
	return err
}

// looks is the commands that someone may try after installing, and that set nothing up.
var looks = []string{api.Status.Name, api.Doctor.Name, api.Agents.Name, api.Teams.Name}

// endAtFirstCommand is a guard. Whoever runs a command before they open the room needs no welcome.
func (f *firstRun) endAtFirstCommand(_ *serve.Request, spec api.Spec) error {
	if spec.Hidden || slices.Contains(looks, spec.Name) {
		return nil
	}
	// A store that fails here is no reason to refuse the command, which may be the one that repairs it.
	if due, err := f.isDue(); err == nil && due {
		_ = f.end()
	}
	return nil
}
