package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// relayAddress is where a command finds the proxy, on its own localhost. Tests' own servers are unlikely to want that port.
const relayAddress = "127.0.0.1:31279"

// relayScript passes that address on to the proxy's socket, waits until it does, and runs the command.
const relayScript = `socat=$1 socket=$2 port=$3; shift 3
("$socat" "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr" "UNIX-CONNECT:$socket" </dev/null >/dev/null 2>&1 &)
"$socat" -u /dev/null "TCP4:127.0.0.1:$port,retry=500,interval=0.002" </dev/null && exec "$@"`

// bubblewrap returns the words that run the program after them under a policy, on Linux.
func (b *Box) bubblewrap(policy Policy) []string {
	words := []string{
		b.bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp",
	}
	if home := policy.Env.Get("HOME"); filepath.IsAbs(home) {
		words = append(words, "--dir", home)
	}
	for _, folder := range SystemFolders {
		if target, err := os.Readlink(folder); err == nil && filepath.Dir(folder) == "/" {
			words = append(words, "--symlink", target, folder)
		}
	}
	socket := b.listener.Addr().String()
	policy.Read = append(policy.Read, socket, b.socat)
	for _, rule := range policy.Rules() {
		switch {
		case rule.Access == Writable:
			words = append(words, "--bind", rule.Path, rule.Path)
		case rule.Access == Readable:
			words = append(words, "--ro-bind", rule.Path, rule.Path)
		case isFolder(rule.Path):
			words = append(words, "--tmpfs", rule.Path)
		default:
			words = append(words, "--ro-bind", os.DevNull, rule.Path)
		}
	}
	socat, err := filepath.EvalSymlinks(b.socat)
	if err != nil {
		socat = b.socat // the command then fails, and says that it is gone
	}
	_, port, _ := strings.Cut(relayAddress, ":")
	return append(words, "--", "/bin/sh", "-c", relayScript, "sandbox", socat, socket, port)
}
