package handlers

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room/talk"
)

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// maskInput masks the secrets in every text of an agent's request. A person is asked
// whether to send a key, but an agent's yes is not its owner's.
func (c *call) maskInput() error {
	secrets := c.teams.Machine.Secrets()
	if c.turn != nil {
		secrets = c.turn.Secrets()
	}
	var failed error
	c.Input = jsonString.ReplaceAllFunc(c.Input, func(quoted []byte) []byte {
		var words string
		readErr := json.Unmarshal(quoted, &words)
		masked, writeErr := json.Marshal(secrets.Mask(words))
		failed = errors.Join(failed, readErr, writeErr)
		return masked
	})
	return failed
}

// release commits a file that was held for its secrets, and tells the thread.
func release(c *call, work workspace.Work, where talk.Where, path string) error {
	held, err := work.Held(c.ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(held, path) {
		return fmt.Errorf("%.200q is not held; `teamroom files` marks those that are", path)
	}
	if err := c.confirm("%s may have secrets. Release it to everyone in this space?", text.Line(path)); err != nil {
		return err
	}
	files, err := work.Release(c.ctx, path)
	if err != nil {
		return err
	}
	return c.notice(where, fmt.Sprintf("Released %s. It is now on `%s`.", text.Line(path), work.Tree.Branch), files...)
}

// heldWarning begins a question about taking work of which some files are held. It is empty if none is.
func heldWarning(c *call, work workspace.Work) (string, error) {
	held, err := work.Held(c.ctx)
	if err != nil || len(held) == 0 {
		return "", err
	}
	return fmt.Sprintf("These files may have secrets, and stay in the worktree unless you release them with `teamroom files --release`: %s. ",
		text.Clip(strings.Join(held, ", "), 300)), nil
}
