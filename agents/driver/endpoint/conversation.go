package endpoint

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

const (
	// keptFor is how long after its last turn a conversation can be resumed. After that it starts again from its thread.
	keptFor = 30 * 24 * time.Hour
	// A text of up to leastCut is never shortened.
	leastCut = 1000
)

type conversation struct {
	id       string
	Messages []message
	// Model and Effort are the last pick.
	Model, Effort string
	Cost          float64
	// NeedResponses has the address of each model that has refused Chat Completions.
	NeedResponses []string `json:",omitempty"`
}

func open(folder, id string) (c conversation, err error) {
	if c.id = id; id == "" {
		return conversation{id: rand.Text()}, nil
	}
	if raw, err := os.ReadFile(filepath.Join(folder, id)); err != nil || json.Unmarshal(raw, &c) != nil {
		return c, driver.ErrNoSession
	}
	return c, nil
}

func (c *conversation) save(folder string) error {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	c.dropPictures()
	raw, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(folder, c.id), raw, 0o600)
}

func (c *conversation) dropPictures() (had bool) {
	for i, m := range c.Messages {
		if len(m.pictures) > 0 {
			had, c.Messages[i].pictures = true, nil
			c.Messages[i].Content += "\n(Its pictures are left out.)"
		}
	}
	return had
}

// dropReasoning leaves only the words and the calls of each reply, and reports whether any had more.
func (c *conversation) dropReasoning() (had bool) {
	for i, m := range c.Messages {
		if len(m.Thought)+len(m.Reasoning)+len(m.Details)+len(m.Output) > 0 {
			had = true
			c.Messages[i].reasoning, c.Messages[i].Output = reasoning{}, nil
		}
	}
	return had
}

func (c *conversation) size() (n int) {
	for _, m := range c.Messages {
		// A server that sends both fields has the same text in each.
		n += len(m.Content) + max(len(m.Thought), len(m.Reasoning))
		for _, call := range m.Calls {
			n += len(call.Function.Arguments)
		}
	}
	return n
}

// find returns the index of the first message after an index that matches, or -1.
func (c *conversation) find(after int, matches func(message) bool) int {
	for i := after + 1; i < len(c.Messages); i++ {
		if matches(c.Messages[i]) {
			return i
		}
	}
	return -1
}

func isReply(m message) bool { return m.Role == "assistant" }

func beginsTurn(m message) bool { return m.Role == "user" && !m.Nudge && !m.Steers }

// dropOldResults brings it towards some bytes by leaving out the results
// that the model has already seen, and reports whether it is any shorter.
func (c *conversation) dropOldResults(to int) bool {
	before := c.size()
	for i, m := range c.Messages {
		if m.Role == "tool" && len(m.Content) > leastCut && c.find(i, isReply) >= 0 && c.size() > to {
			c.Messages[i].Content = "(Left out for room. Call the tool again if you need it.)"
		}
	}
	return c.size() < before
}

// dropFirstStep drops the model's first reply and what answers that, unless it is the last. What people said meanwhile stays.
func (c *conversation) dropFirstStep() bool {
	first := c.find(0, isReply)
	next := c.find(first, isReply)
	if first < 0 || next < 0 {
		return false
	}
	kept := slices.DeleteFunc(slices.Clone(c.Messages[first:next]), func(m message) bool { return !m.Steers })
	c.Messages = slices.Replace(c.Messages, first, next, kept...)
	return true
}

// dropMessages brings it down to some bytes, and reports whether it is any shorter. First
// earlier turns go, then this turn's first steps, and last the middle of what is left.
func (c *conversation) dropMessages(to int) bool {
	before := c.size()
	for c.size() > to && c.find(0, beginsTurn) >= 0 {
		c.Messages = c.Messages[c.find(0, beginsTurn):]
	}
	for c.size() > to {
		if !c.dropFirstStep() {
			break
		}
	}
	for i, m := range slices.Backward(c.Messages) {
		keep := max(leastCut, len(m.Content)-(c.size()-to))
		if keep+leastCut/4 < len(m.Content) {
			c.Messages[i].Content = text.Head(m.Content, keep/4) + "\n(A part is left out here, for room.)\n" + text.Tail(m.Content, keep*3/4)
			c.Messages[i].Output = nil
		}
	}
	return c.size() < before
}
