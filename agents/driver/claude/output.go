package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/wake"
)

const (
	lookEvery = 200 * time.Millisecond
	lookBack  = 4 << 10
)

var exitLine = regexp.MustCompile(`^Exit code (\d+)\n?`)

// toolEnded tells of a tool's result, in case the tool was the shell.
func (c *conversation) toolEnded(result content, details toolResult) {
	// A subagent's result lacks the details.
	if details.BackgroundTask != "" || c.background.runs(result.Call) {
		return // taskEnded tells how it ends
	}
	var output string
	_ = json.Unmarshal(result.Content, &output) // other tools give lists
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

// tail follows a command's output. The protocol has none until it ends, but one
// that runs for some seconds becomes a task, whose output is in a file. The
// command can write there too, so no link is followed out of that folder.
func (c *conversation) tail(ctx context.Context, task received) {
	root, err := os.OpenRoot(cmp.Or(c.launch.env.Get("CLAUDE_CODE_TMPDIR"), c.launch.env.Get("TMPDIR"), "/tmp") + "/claude-" + strconv.Itoa(os.Getuid()))
	if err != nil {
		return
	}
	defer root.Close()
	for ok := true; ok; ok = wake.Sleep(ctx, lookEvery) {
		found, _ := fs.Glob(root.FS(), "*/"+task.Session+"/tasks/"+task.Task+".output")
		for _, name := range found {
			if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
				return
			} else if file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
				end, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-lookBack), lookBack))
				_ = file.Close()
				c.host.Printed(task.Call, string(end))
			}
		}
	}
}
