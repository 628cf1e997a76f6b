package proc

import (
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"
)

// macOS hides the environment of Apple's own programs, such as sh and sleep, so Marked cannot tell them by a variable.
// There, what descends from a command is followed while it runs, by parents and by sessions.

// shortestWait keeps a build, which forks all the time, from having the table of processes read as often.
const shortestWait = 20 * time.Millisecond

// families has each that still has a member.
var families struct {
	sync.Mutex
	all []*family
}

// family is a command and all that it has started, including those whose parent has died.
type family struct {
	// env is the command's.
	env Env

	mu      sync.Mutex
	members []Process
	// sessions has the pids of members, and of former members whose session still has a process. A session's id
	// is its leader's pid, and the system gives no other process that pid while the session lasts.
	sessions map[int]bool
}

// Start starts a command, such that Marked finds all that it starts by any variable of cmd.Env.
func Start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	if runtime.GOOS == "darwin" {
		follow(cmd)
	}
	return nil
}

// follow keeps the family of a command that has just started in families, until its last member has ended.
func follow(cmd *exec.Cmd) {
	// A command that has already ended is not found, but its session may have been left with processes.
	root, _ := Of(cmd.Process.Pid)
	f := &family{env: cmd.Env, members: []Process{root}, sessions: map[int]bool{cmd.Process.Pid: true}}
	families.Lock()
	families.all = append(families.all, f)
	families.Unlock()
	go func() {
		events := newWatcher()
		defer events.close()
		track(f.living, events.watch, events.wait)
		families.Lock()
		defer families.Unlock()
		families.all = slices.DeleteFunc(families.all, func(other *family) bool { return other == f })
	}()
}

// track asks for a family's members each time that one has forked or ended, until there are none. So an idle family costs nothing.
func track(living func() []Process, watch func(Process), wait func()) {
	var watched []Process
	for members := living(); len(members) > 0; members = living() {
		began := time.Now()
		hasNewcomer := false
		for _, member := range members {
			if !slices.Contains(watched, member) {
				watch(member)
				hasNewcomer = true
			}
		}
		watched = members
		// A newcomer may have forked or ended before it was watched, which only another look shows.
		if !hasNewcomer {
			wait()
		}
		time.Sleep(shortestWait - time.Since(began))
	}
}

// followedWith returns the members of the families whose command had a variable.
func followedWith(variable string) []Process {
	families.Lock()
	all := slices.Clone(families.all)
	families.Unlock()
	var found []Process
	for _, f := range all {
		if slices.Contains(f.env, variable) {
			found = append(found, f.living()...)
		}
	}
	return found
}

// living returns the members as they are now.
func (f *family) living() []Process {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.look(table)
	return f.members
}

// look brings the members up to date. Reading the table takes a moment, in which a member may fork and end, so that
// neither it nor its child is in the table. A session is therefore given up only if a second reading has nothing of it.
func (f *family) look(table func() []entry) {
	before := f.sessions
	f.update(table())
	known := len(f.sessions)
	maps.Copy(f.sessions, before)
	if len(f.sessions) > known {
		f.update(table())
	}
}

// update works out the members from a table of all processes: those that were, their children, and those in their sessions.
func (f *family) update(all []entry) {
	var members []Process
	pids := map[int]bool{}
	sessions := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, e := range all {
			inSession := f.sessions[e.session] || pids[e.session]
			belongs := inSession || pids[e.parent] || slices.Contains(f.members, e.Process)
			if pids[e.PID] || !belongs {
				continue
			}
			members = append(members, e.Process)
			pids[e.PID] = true
			if inSession {
				sessions[e.session] = true
			}
			grew = true
		}
	}
	maps.Copy(sessions, pids)
	f.members = members
	f.sessions = sessions
}
