package doctor

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const factsTime = 15 * time.Second

var prettyName = lazyregexp.New(`(?m)^PRETTY_NAME="?([^"\n]+)`)

// reportFacts begins a report with what its reader must know of the machine.
func (d Deps) reportFacts(ctx context.Context, caller api.Caller, report func(api.Finding)) {
	version := d.Version + ", built with " + runtime.Version() + ", " + describeStart(d.Env)
	if caller.Build.Version != "" && caller.Build.Version != d.Version {
		version += "; this command is of " + caller.Build.Version
	}
	report(api.Finding{Level: api.Fine, Check: "teamroom", Text: version})
	report(api.Finding{Level: api.Fine, Check: "system", Text: d.describeSystem(ctx)})
	terminal := describeTerminal(d.callerEnv(caller)) + text.When(len(caller.Env) == 0, " (where the daemon was started)")
	report(api.Finding{Level: api.Fine, Check: "terminal", Text: terminal})

	gitVersion := d.outputOf(ctx, "git", "--version")
	if gitVersion == "" {
		report(api.Finding{Level: api.Fault, Check: "git", Text: "it does not run; install it, then run `teamroom daemon stop`"})
		return
	}
	report(api.Finding{Level: api.Fine, Check: "git", Text: strings.TrimPrefix(gitVersion, "git version ")})
}

// describeStart says what started the daemon, by its environment. That decides what macOS allows it.
func describeStart(env proc.Env) string {
	switch {
	case env.Get("SSH_CONNECTION") != "":
		return "started over SSH"
	case strings.HasPrefix(env.Get("XPC_SERVICE_NAME"), "teamroom."):
		return "started by launchd"
	case env.Get("INVOCATION_ID") != "" && env.Get("TERM") == "":
		return "started by systemd"
	}
	return "started by a command"
}

func (d Deps) describeSystem(ctx context.Context) string {
	parts := []string{runtime.GOOS + "/" + runtime.GOARCH}
	if runtime.GOOS == "darwin" {
		parts = append(parts, "macOS "+d.outputOf(ctx, "/usr/bin/sw_vers", "-productVersion"))
	}
	release, _ := os.ReadFile("/etc/os-release") // only Linux has it, and not every one
	if name := prettyName.FindSubmatch(release); name != nil {
		parts = append(parts, string(name[1]))
	}
	var kernel unix.Utsname
	if err := unix.Uname(&kernel); err == nil {
		parts = append(parts, "kernel "+unix.ByteSliceToString(kernel.Release[:]))
	}
	return strings.Join(parts, ", ")
}

// describeTerminal has the values only of variables that say nothing of their owner.
func describeTerminal(env proc.Env) string {
	parts := []string{"TERM=" + cmp.Or(env.Get("TERM"), "(none)")}
	for _, name := range []string{"TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLORTERM", "LANG"} {
		if value := env.Get(name); value != "" {
			parts = append(parts, name+"="+text.Clip(value, 40))
		}
	}
	for _, mark := range []struct{ variable, meaning string }{
		{"TMUX", "in tmux"}, {"SSH_CONNECTION", "over SSH"}, {"WAYLAND_DISPLAY", "with Wayland"}, {"DISPLAY", "with X11"},
	} {
		if env.Get(mark.variable) != "" {
			parts = append(parts, mark.meaning)
		}
	}
	return strings.Join(parts, ", ")
}

// outputOf returns what a program prints, or "" if it does not run.
func (d Deps) outputOf(ctx context.Context, program string, args ...string) string {
	path, found := d.Env.Find(program)
	if !found {
		return ""
	}
	command := proc.Command(ctx, path, args...)
	command.Env = d.Env.With()
	printed, err := command.Output()
	if err != nil {
		return ""
	}
	return text.Line(string(printed))
}
