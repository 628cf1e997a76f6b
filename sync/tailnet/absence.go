package tailnet

import (
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"tailscale.com/net/tsaddr"
)

// AbsentError says why there is no tailscaled to ask. Asking again is of no use until something on the machine changes.
type AbsentError string

func (e AbsentError) Error() string { return string(e) }

// The causes. Each says what to do.
const (
	ErrNotInstalled AbsentError = "Tailscale is not installed; to reach other people, install it (tailscale.com/download) and log in"
	ErrNotStarted   AbsentError = "Tailscale is installed but not running; start tailscaled, as with `sudo systemctl start tailscaled`"
	ErrAppClosed    AbsentError = "Tailscale is installed but not running; open its app and connect, or start tailscaled if you use that"
	ErrNoSocket     AbsentError = "no Tailscale is running here at $TS_SOCKET; start tailscaled and run `tailscale up`, or unset the variable"
	ErrDenied       AbsentError = "your user may not talk to Tailscale; give it access to tailscaled's socket, until `tailscale status` works"
	ErrTokenDenied  AbsentError = "Tailscale's standalone app lets only administrators read its token, in " + standaloneFolder +
		"; use an administrator's account, or Tailscale from the App Store"
	ErrWindowsOnly AbsentError = "Tailscale is installed on Windows, which teamroom cannot ask from WSL; " +
		"quit it there, as the two conflict, then install it in WSL and run `tailscale up`"
)

// IsAbsent reports whether an error is an AbsentError.
func IsAbsent(err error) bool {
	_, isAbsent := errors.AsType[AbsentError](err)
	return isAbsent
}

// installedAt is where Tailscale's packages put it. A daemon that starts at login has few of these on its PATH.
var installedAt = []string{
	"/usr/sbin/tailscaled", "/usr/bin/tailscaled", "/usr/local/bin/tailscaled", "/opt/homebrew/bin/tailscaled",
	"/snap/bin/tailscale", "/Applications/Tailscale.app",
}

// explain returns the cause of a failure to connect to tailscaled's socket.
func (s System) explain(failure error) error {
	switch {
	case errors.Is(failure, syscall.EAGAIN), os.IsTimeout(failure): // EAGAIN is a full backlog
		return ErrNoAnswer
	case errors.Is(failure, fs.ErrPermission):
		return ErrDenied
	case s.Env.Get(socketVariable) != "":
		return ErrNoSocket
	}
	_, isOnPath := s.Env.Find("tailscaled")
	isInstalled := isOnPath || slices.ContainsFunc(installedAt, s.has)
	switch {
	case isInstalled && s.OS == "darwin":
		return ErrAppClosed
	case isInstalled:
		return ErrNotStarted
	case s.isWSL() && s.isOnWindows():
		return ErrWindowsOnly
	}
	return ErrNotInstalled
}

func (s System) path(name string) string { return filepath.Join(s.Root, name) }

func (s System) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

func (s System) isWSL() bool {
	release, err := os.ReadFile(s.path("/proc/sys/kernel/osrelease"))
	return err == nil && strings.Contains(strings.ToLower(string(release)), "microsoft")
}

// isOnWindows reports whether the Windows around WSL has Tailscale.
func (s System) isOnWindows() bool {
	_, isOnPath := s.Env.Find("tailscale.exe")
	return isOnPath || s.has("/mnt/c/Program Files/Tailscale")
}

// signs returns a text that changes when Tailscale starts. It makes no request and runs no program.
func (s System) signs() string {
	signs := []string{describeFile(s.socket())}
	if s.hasApps() {
		// The App Store's app keeps its files where macOS asks before letting others look, so its address is its only sign.
		signs = append(signs, describeFile(s.path(standalonePortLink)))
		signs = append(signs, s.tailnetAddresses()...)
	}
	return strings.Join(signs, " ")
}

func describeFile(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return err.Error()
	}
	return info.Mode().String() + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}

func (s System) tailnetAddresses() []string {
	addresses, err := s.Addresses()
	if err != nil {
		return nil
	}
	var found []string
	for _, address := range addresses {
		network, isIP := address.(*net.IPNet)
		if !isIP {
			continue
		}
		if ip, isValid := netip.AddrFromSlice(network.IP); isValid && tsaddr.IsTailscaleIP(ip.Unmap()) {
			found = append(found, ip.String())
		}
	}
	return found
}
