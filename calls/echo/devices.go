package echo

import (
	"slices"
	"strings"
	"sync"
)

// devices has the names of those in use, and what has happened to them since the last frame.
type devices struct {
	mu                  sync.Mutex
	microphone, speaker string
	unread              deviceNews
}

type deviceNews struct {
	opened, replaced bool
	// worn says that the speaker is named as headphones are.
	worn bool
}

func (d *devices) open(device *string, name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unread.opened = true
	d.unread.replaced = d.unread.replaced || *device != name
	*device = name
	d.unread.worn = slices.ContainsFunc([]string{"headphone", "headset", "earphone", "airpods", "buds"}, func(word string) bool {
		return strings.Contains(strings.ToLower(d.speaker), word)
	})
}

// news returns what has happened since it was last called.
func (d *devices) news() deviceNews {
	d.mu.Lock()
	defer d.mu.Unlock()
	news := d.unread
	d.unread = deviceNews{}
	return news
}
