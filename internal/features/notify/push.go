package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

const (
	// pushGap keeps a busy hour within what a public ntfy server allows.
	pushGap = 10 * time.Second
	// retryGap is how long after a failure a push is tried again, if you are still away.
	retryGap = time.Minute
)

// Push sends what is for you to an ntfy topic while you are away. What came before
// that goes too, if you have done nothing since: you had left by then.
type Push struct {
	// Settings returns the topic's address, if there is one, and whether it is told the words.
	Settings func() (address string, words bool)
	// Away reports whether you are, at all your machines, and when you last did anything at this one.
	Away    func() (away bool, active time.Time)
	Changed *wake.Signal

	mu      sync.Mutex
	waiting []Alert
	since   time.Time
	failure error
}

// Offer notes an alert.
func (p *Push) Offer(a Alert) {
	if address, _ := p.Settings(); address == "" || !a.Aimed {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting, p.since = append(p.waiting[max(0, len(p.waiting)-9):], a), time.Now()
	p.Changed.Fire()
}

// Problem says why the last push failed, if it did.
func (p *Push) Problem() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure
}

// Run pushes until ctx ends.
func (p *Push) Run(ctx context.Context) error {
	return p.Changed.Until(ctx, func() (bool, error) {
		for due := p.due(); due != nil; due = p.due() {
			gap, err := pushGap, p.Send(ctx, due...)
			p.mu.Lock()
			if err != nil {
				gap, p.waiting = retryGap, append(due, p.waiting...)
			}
			p.mu.Unlock()
			if !wake.Sleep(ctx, gap) {
				break
			}
		}
		return false, nil
	})
}

func (p *Push) due() (due []Alert) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		return nil
	}
	address, _ := p.Settings()
	if away, active := p.Away(); away && address != "" {
		due, p.waiting = p.waiting, nil
	} else if active.After(p.since) || address == "" {
		p.waiting = nil
	}
	return due
}

// Send pushes some alerts as one, now. Their words are only ever in its body.
func (p *Push) Send(ctx context.Context, alerts ...Alert) (err error) {
	address, words := p.Settings()
	lines := []string{"Something waits for you."}
	if words {
		lines = nil
		for _, a := range alerts {
			lines = append(lines, a.Title+": "+a.Body)
		}
	}
	defer func() {
		// The address is the topic's password, so no error has it.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.failure = nil; err != nil {
			err = fmt.Errorf("the last push to ntfy failed (%w); see the setting ntfy", err)
			p.failure = err
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	body := strings.Join(lines, "\n")
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(text.Head(body, 4000))) // more would be an attachment
	if err != nil {
		return err
	}
	r.Header.Set("Title", "teamroom")
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	if _ = answer.Body.Close(); answer.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", answer.StatusCode)
	}
	return nil
}
