package proc

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// lookUp reads /proc/PID/stat, whose fields follow a name in parentheses.
func lookUp(pid int) (entry, bool) {
	raw, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	stat := string(raw)
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	const state, parent, group, session, terminal, foreground, start = 0, 1, 2, 3, 4, 5, 19
	if len(fields) <= start || fields[state] == "Z" {
		return entry{}, false
	}
	e := entry{Process: Process{PID: pid}}
	e.name = stat[strings.Index(stat, "(")+1 : strings.LastIndex(stat, ")")]
	e.parent, _ = strconv.Atoi(fields[parent])
	e.session, _ = strconv.Atoi(fields[session])
	e.Start, _ = strconv.ParseInt(fields[start], 10, 64)
	if fields[group] == fields[foreground] && fields[state] != "T" {
		e.terminal, _ = strconv.ParseInt(fields[terminal], 10, 64)
	}
	return e, true
}

func table() []entry {
	names, _ := os.ReadDir("/proc")
	var all []entry
	for _, name := range names {
		if pid, err := strconv.Atoi(name.Name()); err == nil {
			if e, ok := lookUp(pid); ok {
				all = append(all, e)
			}
		}
	}
	return all
}

func peerOf(fd int) (int, error) {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(cred.Pid), nil
}

func environOf(pid int) string {
	raw, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return string(raw)
}
