package proc

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Command is exec.CommandContext in a session of its own. The end of ctx ends all that it has started.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error {
		p, _ := Of(cmd.Process.Pid)
		Kill(p)
		return nil
	}
	return cmd
}

// Ending keeps the last bytes of an output, up to Most.
type Ending struct {
	Most int
	mu   sync.Mutex
	kept bytes.Buffer
}

func (e *Ending) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept.Write(p)
	e.kept.Next(max(0, e.kept.Len()-e.Most))
	return len(p), nil
}

func (e *Ending) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.ToValidUTF8(e.kept.String(), "�")
}
