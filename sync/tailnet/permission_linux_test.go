package tailnet

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// heedPermissions has files' modes hold for the calling goroutine, though it may be root's.
func heedPermissions(t *testing.T) {
	t.Helper()
	runtime.LockOSThread() // and never unlocked, so that the thread ends with the test
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		t.Fatal(err)
	}
}

func TestATokenThatMayNotBeRead(t *testing.T) {
	system, tokenFile := withStandaloneApp(t)
	if err := os.Chmod(tokenFile, 0); err != nil {
		t.Fatal(err)
	}
	heedPermissions(t)
	if _, err := On(system).Self(t.Context()); !errors.Is(err, ErrTokenDenied) {
		t.Errorf("got %v", err)
	}
}

func TestASocketThatMayNotBeOpened(t *testing.T) {
	system := systemWith(t, "linux", nil)
	if err := os.MkdirAll(filepath.Dir(system.socket()), 0o700); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", system.socket())
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if err := os.Chmod(system.socket(), 0); err != nil {
		t.Fatal(err)
	}
	heedPermissions(t)
	if _, err := On(system).Self(t.Context()); !errors.Is(err, ErrDenied) {
		t.Errorf("got %v", err)
	}
}
