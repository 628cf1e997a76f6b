package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

const (
	// KeysFile is the file in teamroom's folder from which systemd gives the daemon more variables.
	KeysFile = "service.env"

	// homeKey and programKey mark an always-on unit with the daemon that it is for. systemd ignores keys that begin so.
	homeKey    = "X-AlwaysOnHome"
	programKey = "X-AlwaysOnProgram"

	// lingerFolder has a file for each user whose services run with nobody logged in.
	lingerFolder = "/var/lib/systemd/linger"

	// managerTime is how long a user's systemd is given to come up, as lingering may have been turned on a moment ago.
	managerTime = 10 * time.Second
	managerPoll = 100 * time.Millisecond
	// systemctlTime covers a daemon that is ending its turns.
	systemctlTime = 20 * time.Second
)

// unit is the text of the systemd unit.
func (s Service) unit(program string) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace
	lines := []string{"[Unit]", "Description=teamroom"}
	if s.AlwaysOn {
		lines = append(lines, "StartLimitIntervalSec=0", homeKey+"="+strconv.Quote(s.Home), programKey+"="+strconv.Quote(program))
	}
	lines = append(lines, "", "[Service]", `ExecStart="`+quote(program)+`" daemon run`)
	for _, variable := range s.Env.Only(passed...) {
		lines = append(lines, `Environment="`+quote(variable)+`"`)
	}
	// This path takes no quotes and is a pattern, in which ? stands for what cannot be written.
	pattern := strings.NewReplacer("%", "%%", "\n", "?", `\`, "?", "[", "?", "*", "?").Replace
	lines = append(lines, "EnvironmentFile=-"+pattern(filepath.Join(s.Home, KeysFile)))
	// The daemon ends its agents itself, and outlives one that the kernel kills for its memory.
	lines = append(lines, "KillMode=mixed", "OOMPolicy=continue")
	if s.AlwaysOn {
		// Nobody is there to try again after a failure that passes, such as a disk that is not yet mounted.
		lines = append(lines, "Restart=on-failure", "RestartSec=3")
	} else {
		// Go's own crashes end with 2, and a daemon that finds another running with 1.
		lines = append(lines, "Restart=on-abnormal", "RestartForceExitStatus=2")
	}
	return strings.Join(append(lines, "", "[Install]", "WantedBy=default.target", ""), "\n")
}

// GivenKeys names the variables that the daemon gets from KeysFile, which only systemd reads.
func (s Service) GivenKeys() ([]string, error) {
	content, err := os.ReadFile(filepath.Join(s.Home, KeysFile))
	if errors.Is(err, fs.ErrNotExist) || s.System != "linux" {
		return nil, nil
	}
	var names []string
	for line := range strings.Lines(string(content)) {
		name, _, _ := strings.Cut(line, "=")
		names = append(names, strings.TrimSpace(name))
	}
	return names, err
}

// alwaysOnProgram returns the program of the installed unit, if that is an always-on one for this folder.
func (s Service) alwaysOnProgram() (program string, found bool) {
	unit, err := os.ReadFile(s.Path())
	if err != nil {
		return "", false
	}
	values := map[string]string{}
	for line := range strings.Lines(string(unit)) {
		key, quoted, _ := strings.Cut(strings.TrimSpace(line), "=")
		if value, err := strconv.Unquote(quoted); err == nil {
			values[key] = value
		}
	}
	return values[programKey], values[homeKey] != "" && git.Real(values[homeKey]) == git.Real(s.Home)
}

// InstalledAlwaysOn reports whether the installed service is an always-on one for this folder.
func (s Service) InstalledAlwaysOn() bool {
	_, found := s.alwaysOnProgram()
	return found
}

// Starts reports whether a program is to leave the starting of its daemon to systemd.
// Another build starts its own, as it would only replace the service's.
func (s Service) Starts(program string) bool {
	installed, found := s.alwaysOnProgram()
	return found && git.Real(installed) == git.Real(program)
}

// CheckLinger says why the user's services would end when they log out, if they would.
func CheckLinger() error {
	me, err := user.Current()
	if err != nil {
		return fmt.Errorf("cannot tell which user this is: %w", err)
	}
	if _, err := os.Stat(filepath.Join(lingerFolder, me.Username)); err != nil {
		return fmt.Errorf("systemd runs your services only while you are logged in; run `sudo loginctl enable-linger %s`", me.Username)
	}
	return nil
}

// CheckAlwaysOn says why systemd could not keep the daemon running with nobody logged in, if it could not.
func (s Service) CheckAlwaysOn(ctx context.Context) error {
	if s.System != "linux" || !s.Possible() {
		return errors.New("an always-on daemon needs Linux with systemctl on your PATH; " +
			"elsewhere, have the system's own supervisor run `teamroom daemon run` as you")
	}
	if err := CheckLinger(); err != nil {
		return err
	}
	deadline := time.Now().Add(managerTime)
	for {
		_, err := s.property(ctx, "LoadState")
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) || !wake.Sleep(ctx, managerPoll) {
			return fmt.Errorf("your user's systemd does not answer (%w); start it with `sudo systemctl start user@%d`", err, os.Getuid())
		}
	}
}

// Load has the running systemd read the unit as it now is.
func (s Service) Load(ctx context.Context) error {
	if _, err := s.systemctl(ctx, "daemon-reload"); err != nil {
		return err
	}
	state, err := s.property(ctx, "LoadState")
	if err != nil {
		return err
	}
	if state != "loaded" {
		return fmt.Errorf("systemd says of the unit: %s; run `systemctl --user enable %s`, and then this again", state, s.Path())
	}
	return nil
}

// Start has systemd start a daemon. It is a restart, as systemd may not have noticed yet that the last one has ended.
func (s Service) Start(ctx context.Context) error {
	_, err := s.systemctl(ctx, "restart", unitName)
	return err
}

// CheckRuns says why a process is not the service's daemon, if it is not.
func (s Service) CheckRuns(ctx context.Context, pid int) error {
	mainPID, err := s.property(ctx, "MainPID")
	if err != nil {
		return fmt.Errorf("your user's systemd does not answer (%w), so nothing starts the daemon again if it ends", err)
	}
	if mainPID != strconv.Itoa(pid) {
		return errors.New("the daemon runs outside systemd, and may end when you log out; " +
			"`journalctl --user -u teamroom` says why, and `teamroom daemon install` hands it over")
	}
	return nil
}

func (s Service) property(ctx context.Context, name string) (string, error) {
	return s.systemctl(ctx, "show", "--value", "--property="+name, unitName)
}

// systemctl runs that for the user's own systemd, and returns its output.
func (s Service) systemctl(ctx context.Context, args ...string) (string, error) {
	program, found := s.Env.Find("systemctl")
	if !found {
		return "", errors.New("systemctl is not on your PATH")
	}
	ctx, cancel := context.WithTimeout(ctx, systemctlTime)
	defer cancel()
	var complaint strings.Builder
	cmd := proc.Command(ctx, program, append([]string{"--user"}, args...)...)
	cmd.Env = s.Env.Only("HOME", "PATH").With("XDG_RUNTIME_DIR=" + s.runtimeFolder())
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("systemctl %s: %w: %s", args[0], err, text.Line(strings.TrimSpace(complaint.String())))
	}
	return strings.TrimSpace(string(out)), nil
}

// runtimeFolder is where the user's systemd listens. A shell from su, sudo or cron has no variable for it, or another user's.
func (s Service) runtimeFolder() string {
	named := s.Env.Get("XDG_RUNTIME_DIR")
	if _, err := os.Stat(filepath.Join(named, "systemd", "private")); named != "" && err == nil {
		return named
	}
	return "/run/user/" + strconv.Itoa(os.Getuid())
}
