package render

import (
	"strings"
	"sync"
	"time"

	"teamroom/internal/base/markup"
	"teamroom/tui/theme"
)

const (
	// quickText is the most of a text that is wrapped while a key waits.
	quickText  = 2 << 10
	maxPrinted = 4000
)

// Press draws messages' texts away from the update loop, and keeps them.
type Press struct {
	// Done is called, on another goroutine, when more texts are ready.
	Done func()

	mu      sync.Mutex
	printed map[job][]string
	queue   []job // the next last
	theme   theme.Theme
	running bool
}

type job struct {
	text  string
	width int
}

// Lines returns a text as it is drawn. Where that takes time, it is as it was
// typed until Done. The caller must not change the lines.
func (p *Press) Lines(th *theme.Theme, text string, width int) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *th != p.theme {
		p.theme = *th
		p.printed = map[job][]string{}
		p.queue = nil
	}
	j := job{text, width}
	if lines, ok := p.printed[j]; ok {
		return lines
	}
	if len(p.printed) > maxPrinted {
		clear(p.printed)
	}
	p.printed[j] = plain(th, strings.ToValidUTF8(text[:min(len(text), quickText)], ""), width)
	if len(text) > quickText || markup.MayHave(text) {
		if p.queue = append(p.queue, j); !p.running {
			p.running = true
			go p.run()
		}
	}
	return p.printed[j]
}

// run takes the newest job first, which is the one most likely to be in sight.
func (p *Press) run() {
	p.mu.Lock()
	for told := time.Now(); len(p.queue) > 0; {
		j, th := p.queue[len(p.queue)-1], p.theme
		p.queue = p.queue[:len(p.queue)-1]
		p.mu.Unlock()
		lines := Markdown(th, j.text, j.width)
		if time.Since(told) > 20*time.Millisecond {
			told = time.Now()
			p.Done()
		}
		if p.mu.Lock(); th == p.theme {
			p.printed[j] = lines
		}
	}
	p.running = false
	p.mu.Unlock()
	p.Done()
}
