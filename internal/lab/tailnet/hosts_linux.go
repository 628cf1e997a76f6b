package tailnet

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"tailscale.com/client/local"
	"tailscale.com/ipn"
	"tailscale.com/types/preftype"

	"teamroom/internal/lab/await"
)

// Mode is how tailscaled runs: the value of its --tun flag.
type Mode string

// The modes.
const (
	TUN       Mode = "tailscale0"
	Userspace Mode = "userspace-networking"
)

// namespace is a thread in a network namespace of its own. Sockets that it
// opens and processes that it starts are in that namespace.
type namespace struct {
	jobs   chan func()
	thread int
}

func newNamespace(t testing.TB) *namespace {
	t.Helper()
	ns, ready := &namespace{jobs: make(chan func())}, make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so that the thread ends with the goroutine
		ns.thread = syscall.Gettid()
		ready <- syscall.Unshare(syscall.CLONE_NEWNET)
		for job := range ns.jobs {
			job()
		}
	}()
	t.Cleanup(func() { close(ns.jobs) })
	if err := <-ready; err != nil {
		t.Fatalf("cannot make a network namespace (%v); run the e2e tests as .ci/run does", err)
	}
	return ns
}

func init() {
	// The main thread must not become a namespace's: /proc/self shows its view.
	runtime.LockOSThread()
}

// Do runs f inside the namespace.
func (ns *namespace) Do(f func() error) error {
	done := make(chan error)
	ns.jobs <- func() { done <- f() }
	return <-done
}

func (ns *namespace) shell(t testing.TB, script string) {
	t.Helper()
	if err := ns.Do(func() error {
		if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", script, err, out)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
}

// Host is a machine with a real tailscaled, on a bridge with no route out.
type Host struct {
	*namespace
	// Socket is its tailscaled's, and Client talks to that.
	Socket string
	Client *local.Client
	// Control is the control server of all the hosts.
	Control *Control

	t          testing.TB
	name, dir  string
	port       string // its end of the cable, on the bridge
	mode       Mode
	program    string
	hub        *namespace
	tailscaled *exec.Cmd
}

// Hosts returns a tailnet with a host for each name. It needs ip, the right to
// make namespaces, and the tailscaled at program.
func Hosts(t testing.TB, program string, mode Mode, names ...string) []*Host {
	t.Helper()
	hub := newNamespace(t)
	hub.shell(t, "ip link set lo up; ip link add br0 address 02:00:00:00:00:01 up type bridge; ip addr add 10.99.0.254/24 dev br0")
	var control *Control
	if err := hub.Do(func() (err error) { control, err = startControl(t, "10.99.0.254"); return err }); err != nil {
		t.Fatal(err)
	}
	hosts := make([]*Host, len(names))
	for i, name := range names {
		dir, err := os.MkdirTemp("", "host") //nolint:usetesting // a test's own folder is too long for a socket
		if err != nil {
			t.Fatal(err)
		}
		h := &Host{
			namespace: newNamespace(t), Socket: filepath.Join(dir, "sock"), Control: control,
			t: t, name: name, dir: dir, port: fmt.Sprint("v", i), mode: mode, hub: hub, program: program,
		}
		h.Client = &local.Client{Socket: h.Socket, UseSocketOnly: true}
		control.clients = append(control.clients, h.Client)
		h.shell(t, fmt.Sprintf("ip link set lo up; ip link add eth0 type veth peer name %s netns %d; ip addr add 10.99.0.%d/24 dev eth0; ip link set eth0 up",
			h.port, hub.thread, i+1))
		h.Heal()
		t.Cleanup(func() {
			h.StopTailscale()
			_ = os.RemoveAll(dir)
		})
		h.StartTailscale()
		hosts[i] = h
	}
	for _, h := range hosts {
		h.logIn()
	}
	for _, h := range hosts {
		awaitPeers(t, h.Client, len(names)-1)
	}
	return hosts
}

// hostScript becomes tailscaled. A private /run and a read-only /etc keep it
// away from the machine's DNS settings.
const hostScript = `
hostname "$HOST"
mount -t tmpfs tmpfs /run
echo nameserver 127.0.0.1 >/run/resolv.conf
mount --rbind /etc /etc
mount -o remount,bind,ro /etc
[ ! -e /etc/resolv.conf ] || mount --bind /run/resolv.conf /etc/resolv.conf
exec "$@" --statedir="$DIR" --socket="$DIR/sock" --port=41641 --no-logs-no-support`

// StartTailscale starts the host's tailscaled, with the state that it last had.
func (h *Host) StartTailscale() {
	h.t.Helper()
	cmd := exec.Command("sh", "-ec", hostScript, "sh", h.program, "--tun="+string(h.mode))
	cmd.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOST=" + h.name, "DIR=" + h.dir, "TS_LOGS_DIR=" + h.dir,
		"TS_DISABLE_PORTMAPPER=1", "TS_DEBUG_FIREWALL_MODE=nftables",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Cloneflags: syscall.CLONE_NEWUTS, Unshareflags: syscall.CLONE_NEWNS}
	if err := h.Do(cmd.Start); err != nil {
		h.t.Fatal(err)
	}
	h.tailscaled = cmd
}

// StopTailscale kills the host's tailscaled.
func (h *Host) StopTailscale() {
	if h.tailscaled != nil {
		_ = h.tailscaled.Process.Kill()
		_ = h.tailscaled.Wait()
		h.tailscaled = nil
	}
}

// PauseTailscale freezes the host's tailscaled, as a machine that is short of memory does.
func (h *Host) PauseTailscale() { h.signalTailscale(syscall.SIGSTOP) }

// ResumeTailscale lets it go on.
func (h *Host) ResumeTailscale() { h.signalTailscale(syscall.SIGCONT) }

func (h *Host) signalTailscale(signal syscall.Signal) {
	if err := h.tailscaled.Process.Signal(signal); err != nil {
		h.t.Fatal(err)
	}
}

func (h *Host) logIn() {
	h.t.Helper()
	await.That(h.t, h.name+"'s tailscaled to start", func() bool {
		st, err := h.Client.Status(h.t.Context())
		return err == nil && st.BackendState == ipn.NeedsLogin.String()
	})
	prefs := ipn.NewPrefs()
	prefs.ControlURL, prefs.WantRunning, prefs.CorpDNS = h.Control.server.BaseURL(), true, false
	prefs.NetfilterMode, prefs.AutoUpdate.Check = preftype.NetfilterOff, false
	if err := h.Client.Start(h.t.Context(), ipn.Options{UpdatePrefs: prefs}); err != nil {
		h.t.Fatal(err)
	}
	if err := h.Client.StartLoginInteractive(h.t.Context()); err != nil {
		h.t.Fatal(err)
	}
}

// Cut pulls the host's cable. Its packets vanish without a word.
func (h *Host) Cut() { h.hub.shell(h.t, "ip link set "+h.port+" nomaster") }

// Heal puts the cable back.
func (h *Host) Heal() { h.hub.shell(h.t, "ip link set "+h.port+" master br0 up") }

// BlockUDP has all that the host sends to a UDP port vanish, as a tailnet's policy would.
func (h *Host) BlockUDP(port int) {
	h.shell(h.t, fmt.Sprint("ip route add default dev lo table 99; ip rule add pref 1 ipproto udp lookup 99 dport ", port))
}
