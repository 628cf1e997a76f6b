package team

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"teamroom/room"
	"teamroom/room/store"
)

// OwnDevice holds the id that the key had when it was sound, under the key file's name.
var OwnDevice = store.NewTable[room.DeviceID](store.Bound + "team.device")

// keyDamage is a key file that is gone, or is not the key that its store belongs to.
type keyDamage struct{ dir string }

func (d keyDamage) Error() string {
	return filepath.Join(d.dir, keyFile) + " is damaged or gone; `teamroom restore` puts it back from a backup. " +
		"With no backup, run `teamroom daemon stop`, move its folder aside, and join the team again"
}

func isKeyLost(err error) bool {
	_, damaged := errors.AsType[keyDamage](err)
	return damaged || errors.Is(err, fs.ErrNotExist)
}

func readKey(dir string) (ed25519.PrivateKey, error) {
	seed, err := os.ReadFile(filepath.Join(dir, keyFile))
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, keyDamage{dir}
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// ensureKey returns the key in a folder, making both if need be.
func ensureKey(dir string) (ed25519.PrivateKey, error) {
	if key, err := readKey(dir); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return writeKey(dir, newSeed())
}

func newSeed() []byte {
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return seed
}

func writeKey(dir string, seed []byte) (ed25519.PrivateKey, error) {
	return ed25519.NewKeyFromSeed(seed), renameio.WriteFile(filepath.Join(dir, keyFile), seed, 0o600)
}

// loadKey reads the team's key. In place of one that is lost it takes a key that
// is nobody's, so that the store can be opened for a restore.
func (t *Team) loadKey() error {
	key, err := readKey(t.dir)
	if isKeyLost(err) {
		_, err = os.Stat(t.path(storeFile))
		key = ed25519.NewKeyFromSeed(newSeed())
	}
	t.key = key
	return err
}

// checkKey compares the key with the open store, which then remembers a key that fits.
func (t *Team) checkKey() error {
	device := t.Store.Device()
	fits, err := t.mayBe(device)
	if err != nil {
		return err
	}
	if !fits {
		t.keyDamage = keyDamage{t.dir}
		return nil
	}
	recorded, err := store.Read(t.Store, recordedDevice)
	if err != nil || recorded == device {
		return err
	}
	err = t.Store.Update(func(tx *store.Tx) error {
		OwnDevice.Put(tx, []byte(keyFile), device)
		return nil
	})
	if errors.Is(err, store.ErrFull) {
		return nil // the next start tries again
	}
	return err
}

// recordedDevice is zero for a store that checkKey has yet to see.
func recordedDevice(tx *store.Tx) room.DeviceID {
	device, _ := OwnDevice.Get(tx, []byte(keyFile))
	return device
}

// mayBe reports whether the store may belong to a device.
func (t *Team) mayBe(device room.DeviceID) (bool, error) {
	recorded, err := store.Read(t.Store, recordedDevice)
	if err != nil || !recorded.IsZero() {
		return recorded == device, err
	}
	_, known := t.Store.Rules().Device(device)
	return known, nil
}

// KeyDamage is not nil if the team was opened without its key. It then does nothing until a restore.
func (t *Team) KeyDamage() error { return t.keyDamage }

// CheckKeyFile fails if the file no longer has the key that the team runs with.
func (t *Team) CheckKeyFile() error {
	key, err := readKey(t.dir)
	if isKeyLost(err) || err == nil && !key.Equal(t.key) {
		return fmt.Errorf("%s is damaged or gone; `teamroom verify --repair` writes it again, as long as the daemon has not stopped", t.path(keyFile))
	}
	return err
}

// MendKeyFile writes the key that the team runs with, if the file has any other.
func (t *Team) MendKeyFile() error {
	if t.keyDamage != nil || t.CheckKeyFile() == nil {
		return t.keyDamage
	}
	_, err := writeKey(t.dir, t.key.Seed())
	return err
}

// restoreKey gives a team its key back from a backup, if it was lost, and returns the team as it then runs.
func (s *Set) restoreKey(t *Team, seed []byte) (*Team, error) {
	if t.keyDamage == nil {
		return t, t.MendKeyFile()
	}
	fits, err := t.mayBe(room.DeviceOf(ed25519.NewKeyFromSeed(seed)))
	if err != nil {
		return nil, err
	}
	if !fits {
		return nil, fmt.Errorf("it has the key of another machine, and not the one that was lost from %s", t.path(keyFile))
	}
	if _, err := writeKey(t.dir, seed); err != nil {
		return nil, err
	}
	return s.reopen(t, func() error { return nil })
}
