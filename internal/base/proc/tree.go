package proc

import (
	"net"
	"slices"
	"strings"
	"syscall"
)

// Process names one process for good: its start time tells it from a later one
// with the same pid.
type Process struct {
	PID   int
	Start int64
}

type entry struct {
	Process
	parent, session int
	// name is its program's, which the system may have cut short.
	name string
	// terminal is the device of its terminal, if it has that terminal's keys.
	terminal int64
}

// Of returns the process that has a pid now.
func Of(pid int) (Process, bool) {
	e, ok := lookUp(pid)
	return e.Process, ok
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Of(p.PID)
	return ok && now == p
}

// Reads reports whether the process is in the foreground of the terminal at a path.
func (p Process) Reads(terminal string) bool {
	var device syscall.Stat_t
	e, ok := lookUp(p.PID)
	return ok && e.Process == p && syscall.Stat(terminal, &device) == nil && e.terminal != 0 && e.terminal == int64(device.Rdev)
}

// Tree returns a process and all its descendants, or nothing if it has ended.
func (p Process) Tree() []Process {
	if !p.Alive() {
		return nil
	}
	tree, all := []Process{p}, table()
	for i := 0; i < len(tree); i++ {
		for _, e := range all {
			if e.parent == tree[i].PID && !slices.Contains(tree, e.Process) {
				tree = append(tree, e.Process)
			}
		}
	}
	return tree
}

// Kill ends processes and their descendants. A signal to a process group is
// not enough, as an agent's shell starts groups of its own.
func Kill(processes ...Process) {
	for _, root := range processes {
		for _, p := range root.Tree() {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	}
}

// Marked returns the processes that were started with a variable, given as
// NAME=value. It finds those whose parent has died, which no tree holds.
// On macOS it finds Apple's own programs only if they descend from a command that was given to Start.
func Marked(variable string) []Process {
	marked := followedWith(variable)
	for _, e := range table() {
		if !slices.Contains(marked, e.Process) && slices.Contains(strings.Split(environOf(e.PID), "\x00"), variable) {
			marked = append(marked, e.Process)
		}
	}
	return marked
}

// Names returns the names of the programs that some processes run, each once.
func Names(processes []Process) []string {
	var names []string
	for _, p := range processes {
		if e, ok := lookUp(p.PID); ok && !slices.Contains(names, e.name) {
			names = append(names, e.name)
		}
	}
	return names
}

// Lineage returns a process and its ancestors, nearest first.
func Lineage(pid int) []Process {
	var line []Process
	for e, ok := lookUp(pid); ok && e.PID > 1; e, ok = lookUp(e.parent) {
		line = append(line, e.Process)
	}
	return line
}

// Peer returns the pid at the other end of a Unix socket.
func Peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	if ctlErr := raw.Control(func(fd uintptr) { pid, err = peerOf(int(fd)) }); ctlErr != nil {
		return 0, ctlErr
	}
	return pid, err
}
