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
)

func readKey(dir string) (ed25519.PrivateKey, error) {
	path := filepath.Join(dir, keyFile)
	seed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged; move its folder aside, then restore a backup or join the team again", path)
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
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return writeKey(dir, seed)
}

func writeKey(dir string, seed []byte) (ed25519.PrivateKey, error) {
	return ed25519.NewKeyFromSeed(seed), renameio.WriteFile(filepath.Join(dir, keyFile), seed, 0o600)
}
