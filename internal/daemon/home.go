package daemon

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"teamroom/internal/base/proc"
	"teamroom/internal/service"
)

const (
	lockFile   = "daemon.lock" // held by the daemon for its life
	startFile  = "start.lock"  // held by the client that is starting one
	socketFile = "daemon.sock"
	crashFile  = service.CrashFile

	// maxSocketPath is what a socket's address has room for on macOS and Linux.
	maxSocketPath = 100
)

// Home is the folder of one user's state.
type Home string

// HomeOf returns the home that an environment names.
func HomeOf(env proc.Env) (Home, error) {
	dir := env.Get("TEAMROOM_HOME")
	if dir == "" && env.Get("HOME") == "" {
		return "", errors.New("neither HOME nor TEAMROOM_HOME is set; set one, so that teamroom has a place for its state")
	}
	if dir == "" {
		dir = filepath.Join(env.Get("HOME"), ".teamroom")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

func (h Home) create() error {
	err := os.MkdirAll(string(h), 0o700)
	if err == nil {
		err = os.Chmod(string(h), 0o700)
	}
	if err != nil {
		return fmt.Errorf("cannot keep state there (%w); set TEAMROOM_HOME to a folder of your own", err)
	}
	return nil
}

// atSocket calls use with a path to the socket that is short enough for an
// address, by way of a passing link if the home's own is not.
func atSocket[T *net.UnixConn | *net.UnixListener](h Home, use func(*net.UnixAddr) (T, error)) (none T, err error) {
	path := h.path(socketFile)
	if len(path) > maxSocketPath {
		dir, err := os.MkdirTemp("/tmp", "teamroom") // TMPDIR may be as long as the home
		if err != nil {
			return none, err
		}
		defer os.RemoveAll(dir)
		if err := os.Symlink(string(h), filepath.Join(dir, "home")); err != nil {
			return none, err
		}
		path = filepath.Join(dir, "home", socketFile)
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}

// listen makes the socket anew. The caller holds the lock.
func (h Home) listen() (*net.UnixListener, error) {
	if err := os.RemoveAll(h.path(socketFile)); err != nil {
		return nil, err
	}
	ln, err := atSocket(h, func(a *net.UnixAddr) (*net.UnixListener, error) { return net.ListenUnix("unix", a) })
	if err != nil {
		return nil, err
	}
	ln.SetUnlinkOnClose(false)
	return ln, os.Chmod(h.path(socketFile), 0o600)
}

func (h Home) connect() (net.Conn, error) {
	conn, err := atSocket(h, func(a *net.UnixAddr) (*net.UnixConn, error) { return net.DialUnix("unix", nil, a) })
	if err != nil {
		return nil, err
	}
	return conn, nil
}
