package device

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"

	"teamroom/internal/base/proc"
)

const privacySettings = "in System Settings, under Privacy & Security, Microphone"

// terminals has the name in System Settings of each value of TERM_PROGRAM.
var terminals = map[string]string{
	"Apple_Terminal": "Terminal", "iTerm.app": "iTerm", "ghostty": "Ghostty", "WezTerm": "WezTerm", "WarpTerminal": "Warp",
}

// MicrophoneAdvice says why a microphone would be silent or refused, and what to do, from a GOOS and the daemon's environment.
//
// macOS grants the microphone to whatever started the daemon, for as long as that daemon runs: the terminal, the SSH server,
// or under launchd the binary itself. It gives silence, and no error, to one that it has not allowed.
func MicrophoneAdvice(system string, env proc.Env) string {
	overSSH := env.Get("SSH_CONNECTION") != ""
	switch {
	case system != "darwin" && overSSH:
		return "the daemon was started over SSH, so this is the microphone of the machine that you logged in to; " +
			"see that it is on and not muted there"
	case system != "darwin":
		return "see that it is on and not muted in your system's sound settings, or pick another with `teamroom call devices`"
	case overSSH:
		return "the daemon was started over SSH, where macOS cannot ask you for the microphone; " +
			"run `teamroom daemon stop`, and open teamroom in a terminal on the Mac itself"
	case strings.HasPrefix(env.Get("XPC_SERVICE_NAME"), "teamroom."): // launchd sets it to the job's label
		return "the daemon was started at login, so macOS asks for teamroom itself, and again after each upgrade; " +
			"allow teamroom " + privacySettings + ". If it is not listed, run `teamroom daemon stop` and open teamroom in a terminal"
	}
	terminal := cmp.Or(terminals[env.Get("TERM_PROGRAM")], "the terminal that started the daemon")
	return "see that it is on, allow " + terminal + " " + privacySettings + ", then run `teamroom daemon stop`"
}

// Silence is the error for a microphone of this process that gives only zeros.
func Silence(microphone string) error {
	return fmt.Errorf("%s gives only silence; %s", microphone, MicrophoneAdvice(runtime.GOOS, os.Environ()))
}
