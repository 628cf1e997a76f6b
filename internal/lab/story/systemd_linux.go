package story

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"teamroom/internal/lab/await"
)

// Server is a host with a real `systemd --user`. What logind does for a user who lingers, a script does here: it
// notes that, and starts their systemd, now and at each Boot. No session's variables lead to it.
type Server struct {
	Hosted
	// folder has the scripts, and cgroup is the name of the group that holds systemd and all that it starts.
	folder, cgroup string
}

// mountScript gives the host a /run, a list of those who linger and a view of the cgroups that are its own.
const mountScript = `
mount --make-rprivate /
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /var/lib/systemd
mount -t tmpfs tmpfs /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mkdir -p /run/systemd/system /var/lib/systemd/linger "$FOLDER/units"
cp /usr/lib/systemd/user/default.target /usr/lib/systemd/user/basic.target "$FOLDER/units"`

// bootScript starts systemd in a cgroup that it takes for the root, and with no unit of the real machine's but two empty targets.
const bootScript = `
mkdir -p "/sys/fs/cgroup/$CGROUP" /run/user/0
echo $$ >"/sys/fs/cgroup/$CGROUP/cgroup.procs"
exec unshare --cgroup --mount sh -ec '
	umount /sys/fs/cgroup
	mount -t cgroup2 cgroup2 /sys/fs/cgroup
	exec env -i HOME="$HOME" XDG_RUNTIME_DIR=/run/user/0 SYSTEMD_UNIT_PATH="$HOME/.config/systemd/user:$FOLDER/units" \
		SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none /lib/systemd/systemd --user'`

// sudoScript stands in for the two commands that need root. The host's tailscaled is up already.
const sudoScript = `
case "$*" in
"tailscale up") ;;
"loginctl enable-linger root")
	touch /var/lib/systemd/linger/root
	"$FOLDER/boot" </dev/null >/dev/null 2>&1 & ;;
*) echo "sudo $* has no stand-in" >&2; exit 1 ;;
esac`

// powerCutScript kills all that is in the cgroup, and fails until that has gone.
const powerCutScript = `
[ -d "/sys/fs/cgroup/$CGROUP" ] || exit 0
echo 1 >"/sys/fs/cgroup/$CGROUP/cgroup.kill"
find "/sys/fs/cgroup/$CGROUP" -depth -type d -exec rmdir {} +
rm -rf /run/user/0`

// AsServer gives a host systemctl and sudo. Its user does not linger yet. Call it before the host's first command.
func AsServer(h Hosted) Server {
	h.t.Helper()
	s := Server{Hosted: h, folder: h.t.TempDir(), cgroup: fmt.Sprintf("teamroom-test-%d-%s", os.Getpid(), h.Name)}
	if err := h.Host.Do(func() error { return syscall.Unshare(syscall.CLONE_NEWNS | syscall.CLONE_NEWCGROUP) }); err != nil {
		h.t.Fatal(err)
	}
	s.writeScript("mount", mountScript)
	s.writeScript("boot", bootScript)
	s.writeScript("power-cut", powerCutScript)
	h.Install(s.writeScript("sudo", sudoScript))
	h.Install("systemctl")
	h.Env = h.Env.Without("USER").With("USER=root")
	h.Shell(filepath.Join(s.folder, "mount"))
	h.t.Cleanup(s.CutPower)
	return s
}

func (s Server) writeScript(name, body string) string {
	head := fmt.Sprintf("#!/bin/sh -e\nexport PATH=/usr/bin:/bin HOME='%s' FOLDER='%s' CGROUP='%s'\n", s.Home, s.folder, s.cgroup)
	path := filepath.Join(s.folder, name)
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(head+body+"\n"), 0o700); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// CutPower kills the user's systemd and all that it has started.
func (s Server) CutPower() {
	s.t.Helper()
	var result Result
	isOff := await.Until(func() bool {
		result = s.Begin(exec.Command(filepath.Join(s.folder, "power-cut")))()
		return result.Code == 0
	})
	if !isOff {
		s.t.Fatalf("cannot cut the power: %s", result.Err)
	}
}

// Boot starts the user's systemd, if they linger.
func (s Server) Boot() {
	s.t.Helper()
	s.Shell(fmt.Sprintf("if [ -e /var/lib/systemd/linger/root ]; then '%s/boot' </dev/null >/dev/null 2>&1 & fi", s.folder))
}
