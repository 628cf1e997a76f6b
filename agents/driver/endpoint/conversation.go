package endpoint

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"teamroom/agents/driver"
	"teamroom/internal/text"
)

const (
	// keptFor is how long after its last turn a conversation can be resumed. After that it starts again from its thread.
	keptFor = 30 * 24 * time.Hour
	// bytesPerToken errs on the side of a request that fits.
	bytesPerToken = 3
	// A text of up to leastCut is never shortened.
	leastCut = 1000
)

type conversation struct {
	id       string
	Messages []message
	// Model and Effort are the last pick.
	Model, Effort string
	Cost          float64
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
	return cmp.Or(err, os.MkdirAll(folder, 0o700), renameio.WriteFile(filepath.Join(folder, c.id), raw, 0o600))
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

func (c *conversation) size() (n int) {
	for _, m := range c.Messages {
		n += len(m.Content) + len(m.Thought)
		for _, call := range m.Calls {
			n += len(call.Function.Arguments)
		}
	}
	return n
}

// shrink brings it down to some bytes, and reports whether it is any shorter. First old tools'
// results go, then earlier turns, then this turn's first steps, and last the middle of what is left.
func (c *conversation) shrink(to int) bool {
	before := c.size()
	after := func(i int, role string) int {
		return slices.IndexFunc(c.Messages[i+1:], func(m message) bool { return m.Role == role })
	}
	for i, m := range c.Messages {
		if m.Role == "tool" && len(m.Content) > leastCut && after(i, "assistant") >= 0 && c.size() > to {
			c.Messages[i].Content = "(Left out for room. Call the tool again if you need it.)"
		}
	}
	for c.size() > to && after(0, "user") >= 0 {
		c.Messages = c.Messages[after(0, "user")+1:]
	}
	for c.size() > to && len(c.Messages) > 2 && after(1, "assistant") >= 0 {
		c.Messages = slices.Delete(c.Messages, 1, after(1, "assistant")+2)
	}
	for i, m := range slices.Backward(c.Messages) {
		if keep := max(leastCut, len(m.Content)-(c.size()-to)); keep+leastCut/4 < len(m.Content) {
			c.Messages[i].Content = text.Head(m.Content, keep/4) + "\n(A part is left out here, for room.)\n" + text.Tail(m.Content, keep*3/4)
		}
	}
	return c.size() < before
}
