package story

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"teamroom/internal/api"
)

// Process is the id of one that runs, which /proc tells of.
type Process int

// Daemon returns the machine's.
func (m *Machine) Daemon() Process {
	m.t.Helper()
	return Process(Call(m, api.Ping, api.None{}).PID)
}

// number reads the one after a label in one of its files.
func (p Process) number(file, label string) (n int) {
	raw, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	_, rest, _ := strings.Cut(string(raw), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// Memory is the bytes that it holds, less files that it has mapped.
func (p Process) Memory() int { return p.number("status", "RssAnon:") << 10 }

// PeakMemory is the most bytes that it has held, with such files.
func (p Process) PeakMemory() int { return p.number("status", "VmHWM:") << 10 }

// Written is the bytes that it has written, to files and sockets alike.
func (p Process) Written() int { return p.number("io", "wchar:") }

// Received is the bytes that its host has taken from the tailnet, with IP's headers.
func (p Process) Received() int { return p.number("net/dev", "tailscale0:") }

// Descriptors counts those that it has open.
func (p Process) Descriptors() int {
	all, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", p))
	return len(all)
}

// CPU is how long its threads have run.
func (p Process) CPU() (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", p))
	for _, thread := range threads {
		sum += time.Duration(p.number("task/"+filepath.Base(thread)+"/schedstat", ""))
	}
	return sum
}
