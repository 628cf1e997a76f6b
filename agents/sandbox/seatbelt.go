package sandbox

import (
	"fmt"
	"net"
	"strings"
)

// seatbeltBase lets a program start, and reach nothing of its owner's.
// No Mac has run it: it follows the profiles that macOS ships in /System/Library/Sandbox.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
`

// Seatbelt returns a policy as a profile for macOS's sandbox-exec, in which the last rule that
// matches decides. macOS has one localhost for all, so unless that is lent a command may connect only to the proxy there.
func Seatbelt(policy Policy, proxy string) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	_, port, _ := net.SplitHostPort(proxy) // it is a listener's own address
	fmt.Fprintf(&profile, "(allow network-outbound (remote ip \"localhost:%s\"))\n", port)
	if policy.Localhost {
		profile.WriteString(`(allow network-outbound (remote ip "localhost:*"))` + "\n")
	}
	if policy.Localhost || policy.PublicHosts {
		// The certificate service fetches the addresses that a certificate names, and not through the proxy.
		profile.WriteString(`(allow mach-lookup (global-name "com.apple.trustd.agent"))` + "\n")
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, rule := range policy.Rules() {
		path := `(subpath "` + quote.Replace(rule.Path) + `")`
		switch rule.Access {
		case Writable:
			fmt.Fprintf(&profile, "(allow file-read* file-write* %s)\n", path)
		case Readable:
			fmt.Fprintf(&profile, "(allow file-read* %s)\n(deny file-write* %[1]s)\n", path)
		default:
			fmt.Fprintf(&profile, "(deny file-read-data file-write* %s)\n", path)
		}
	}
	return profile.String()
}
