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
	// maxPushed is the most alerts in one push. The oldest are dropped.
	maxPushed = 10
	// maxPushBytes is the most that ntfy shows as a message. More would be an attachment.
	maxPushBytes = 4000
	pushTimeout  = 15 * time.Second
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
	p.waiting = append(p.waiting, a)
	p.waiting = p.waiting[max(0, len(p.waiting)-maxPushed):]
	p.since = time.Now()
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
			gap := pushGap
			if err := p.Send(ctx, due...); err != nil {
				gap = retryGap
				p.mu.Lock()
				p.waiting = append(due, p.waiting...)
				p.mu.Unlock()
			}
			if !wake.Sleep(ctx, gap) {
				break
			}
		}
		return false, nil
	})
}

// due takes the alerts to push now. It drops those that the owner has been there to see.
func (p *Push) due() (due []Alert) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == nil {
		return nil
	}
	address, _ := p.Settings()
	away, lastActive := p.Away()
	switch {
	case away && address != "":
		due = p.waiting
		p.waiting = nil
	case lastActive.After(p.since) || address == "":
		p.waiting = nil
	}
	return due
}

// Send pushes some alerts as one, now. Their words are only ever in its body.
func (p *Push) Send(ctx context.Context, alerts ...Alert) error {
	address, withWords := p.Settings()
	lines := []string{"Something waits for you."}
	if withWords {
		lines = nil
		for _, alert := range alerts {
			lines = append(lines, alert.Title+": "+alert.Body)
		}
	}

	err := postToTopic(ctx, address, strings.Join(lines, "\n"))
	// The address is the topic's password, so no error has it.
	if withAddress, hasAddress := errors.AsType[*url.Error](err); hasAddress {
		err = withAddress.Err
	}
	if err != nil {
		err = fmt.Errorf("the last push to ntfy failed (%w); see the setting ntfy", err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = err
	return err
}

func postToTopic(ctx context.Context, address, body string) error {
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(text.Head(body, maxPushBytes)))
	if err != nil {
		return err
	}
	request.Header.Set("Title", "teamroom")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", answer.StatusCode)
	}
	return nil
}
