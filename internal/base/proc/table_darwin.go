package proc

import "golang.org/x/sys/unix"

const stopped, zombie = 4, 5 // SSTOP and SZOMB in sys/proc.h

func entryOf(k *unix.KinfoProc) entry {
	e := entry{Process: Process{PID: int(k.Proc.P_pid), Start: k.Proc.P_starttime.Nano()}, parent: int(k.Eproc.Ppid)}
	e.session, _ = unix.Getsid(e.PID) // a process that has just ended has none
	e.name = unix.ByteSliceToString(k.Proc.P_comm[:])
	if k.Eproc.Pgid == k.Eproc.Tpgid && k.Proc.P_stat != stopped {
		e.terminal = int64(k.Eproc.Tdev)
	}
	return e
}

func lookUp(pid int) (entry, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || k.Proc.P_stat == zombie {
		return entry{}, false
	}
	return entryOf(k), true
}

func table() []entry {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []entry
	for i := range infos {
		if infos[i].Proc.P_stat != zombie {
			all = append(all, entryOf(&infos[i]))
		}
	}
	return all
}

func peerOf(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) }

// environOf has the arguments before the variables, each ended by a zero byte.
func environOf(pid int) string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return string(raw)
}
