package claude

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
)

const (
	lookEvery = 200 * time.Millisecond
	// newestOutput is how many bytes of a running command's output are read, and wholeOutput how many once it has ended.
	newestOutput = 4 << 10
	wholeOutput  = 64 << 10
	// noOutput is what Claude Code tells the model of a command that printed nothing.
	noOutput = "(Bash completed with no output)"
)

var exitLine = lazyregexp.New(`^Exit code (\d+)\n?`)

// commandEnded tells of the shell tool's result.
func (c *conversation) commandEnded(result content, details toolResult) {
	// A subagent's result lacks the details.
	if details.BackgroundTask != "" || c.background.runs(result.Call) {
		return // taskEnded tells how it ends
	}
	output := strings.TrimPrefix(result.text(), noOutput)
	exit := 0
	if m := exitLine.FindStringSubmatch(output); result.IsError && m != nil {
		exit, _ = strconv.Atoi(m[1])
		output = strings.TrimPrefix(output, m[0])
	} else if result.IsError {
		exit = driver.UnknownExit
	}
	if details.Interrupted {
		exit = driver.Killed
	}
	c.cancel(result.Call)
	c.host.Printed(result.Call, output)
	c.host.Ended(result.Call, exit)
}

// tail follows a command's output. The protocol has none until it ends, but one that runs for some
// seconds becomes a task, whose output is in a file. Nothing more is printed once stop has returned.
func (c *conversation) tail(ctx context.Context, task received) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	c.goroutines.Go(func() {
		defer close(stopped)
		for ok := true; ok; ok = wake.Sleep(ctx, lookEvery) {
			c.printOutput(task, newestOutput)
		}
	})
	return func() {
		cancel()
		<-stopped
	}
}

// tempFolder returns where Claude Code keeps its temporary files. On macOS it passes over TMPDIR.
func tempFolder(env proc.Env, platform string) string {
	if platform == "darwin" {
		return cmp.Or(env.Get("CLAUDE_CODE_TMPDIR"), "/tmp")
	}
	return cmp.Or(env.Get("CLAUDE_CODE_TMPDIR"), env.Get("TMPDIR"), "/tmp")
}

// printOutput gives the host the last bytes of a task's file, if there is one. The
// command can write there too, so no link is followed out of that folder.
func (c *conversation) printOutput(task received, limit int64) {
	root, err := os.OpenRoot(tempFolder(c.launch.env, runtime.GOOS) + "/claude-" + strconv.Itoa(os.Getuid()))
	if err != nil {
		return
	}
	defer root.Close()
	found, err := fs.Glob(root.FS(), "*/"+task.Session+"/tasks/"+task.Task+".output")
	if err != nil || len(found) == 0 {
		return
	}
	info, err := root.Lstat(found[0])
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := root.OpenFile(found[0], os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if end, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-limit), limit)); err == nil {
		c.host.Printed(task.Call, string(end))
	}
}
