// Package tools is those by which a model reads, searches and edits a turn's worktree, and runs commands in it.
//
// The file tools run in the daemon, outside the sandbox, while a command may be changing the
// same files. So each file is opened through an os.Root, out of which no link can lead.
package tools

import (
	"context"
	"errors"
	"os"
	"sync"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Options is what differs between the drivers that use these tools.
type Options struct {
	// Prefix begins the name of each tool.
	Prefix string
	// FreeEdits lets edits within the worktree go without a card.
	FreeEdits bool
	// Alias, if set, is a folder that the model may take for the worktree.
	Alias string
	// Hidden is what no file tool reads or writes, even if the owner allows it.
	Hidden []string
	// Shell is the program that runs a command, and Env its variables where there is no sandbox.
	Shell string
	Env   proc.Env
	// Mask, if set, takes the driver's own secrets out of the output that the thread is shown.
	Mask func(string) string
}

// Set is the tools of one turn.
type Set struct {
	options Options
	turn    driver.Turn
	host    driver.Host
	tree    *os.Root

	// life ends as the set is closed. Each call holds inUse for reading.
	life  context.Context
	end   context.CancelFunc
	inUse sync.RWMutex
	// running is held by a command, as the turn knows only one process as its own.
	running sync.Mutex
}

// Open returns a turn's tools. The caller closes them.
func Open(ctx context.Context, turn driver.Turn, host driver.Host, options Options) (*Set, error) {
	tree, err := os.OpenRoot(turn.Dir)
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(ctx)
	return &Set{options: options, turn: turn, host: host, tree: tree, life: life, end: end}, nil
}

// Close ends the calls that are under way, and waits for them.
func (s *Set) Close() {
	s.end()
	s.inUse.Lock()
	defer s.inUse.Unlock()
	_ = s.tree.Close() // nothing is written through the root itself
}

// All returns the tools that the turn's kind has. While it plans, none of them can change a file.
func (s *Set) All() []driver.Tool {
	all := []driver.Tool{
		s.tool("read", "Read a file, from a line on if you give one, or list a folder. Paths are relative to your worktree.",
			s.logged(driver.Read, "path", s.read), "path", "line#?"),
		s.tool("search", "Find the lines of the worktree that match a regular expression. A glob, or a folder, narrows the files.",
			s.logged(driver.Searched, "pattern", s.search), "pattern", "glob?"),
	}
	if s.turn.Kind == driver.Review {
		return all
	}
	if !s.turn.Plan {
		all = append(all,
			s.tool("write", "Write a whole file.", s.logged(driver.Edited, "path", s.write), "path", "content"),
			s.tool("edit", "Replace a text that a file has exactly once.", s.logged(driver.Edited, "path", s.edit), "path", "old", "new"),
		)
	}
	if s.turn.NoCommands {
		return all
	}
	return append(all, s.tool("run", "Run a shell command in the worktree, once its owner allows it.", s.run, "command"))
}

// tool returns one whose calls end when the set is closed.
func (s *Set) tool(name, description string, run runner, arguments ...string) driver.Tool {
	return driver.TextTool(s.options.Prefix+name, description, arguments, func(ctx context.Context, in map[string]string) (string, error) {
		s.inUse.RLock()
		defer s.inUse.RUnlock()
		if s.life.Err() != nil {
			return "", errors.New("the turn has ended")
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		return run(ctx, in)
	})
}
