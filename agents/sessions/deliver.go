package sessions

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

// A busy agent is given a line by its Stop hook, as its turn ends. An idle Codex is
// given it through its own queue, and an idle Claude Code at its prompt in tmux.

// Mark begins every line that teamroom puts in, so that none is taken for the owner's or for a /command.
const Mark = "[teamroom] "

type line struct {
	session, words string
	// patient has it wait out whatever is in its way, if need be until the owner's next prompt.
	patient bool
	taken   chan struct{}
}

// take removes the lines that match, and returns their words. The caller holds mu.
func (l *Local) take(matches func(*line) bool) string {
	var words []string
	l.waiting = slices.DeleteFunc(l.waiting, func(w *line) bool {
		if matches(w) {
			words = append(words, w.words)
			close(w.taken)
		}
		return matches(w)
	})
	return strings.Join(words, "\n")
}

// unseen reports whether a character shows on no card.
func unseen(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// mention would have a file read in unasked, if it were typed at Claude Code's prompt.
var mention = lazyregexp.New(`([^A-Za-z0-9])@`)

// ErrAsking is why a session with an open question takes no line.
var ErrAsking = errors.New("its agent has a question open")

// Deliver returns once a session has been given a line, or cannot be. It tells waits why it waits, with nil if only for the turn's end.
func (l *Local) Deliver(ctx context.Context, id, words string, patient bool, waits func(why error)) error {
	mine := &line{id, Mark + strings.Join(strings.FieldsFunc(text.Line(words), unseen), ""), patient, make(chan struct{})}
	withdraw := func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		n := len(l.waiting)
		l.waiting = slices.DeleteFunc(l.waiting, func(w *line) bool { return w == mine })
		return len(l.waiting) < n
	}
	for first := true; ; first = false {
		s, why := l.Find(id)
		switch {
		case why != nil:
			return why
		case s.State == Ended:
			return errors.New("that session has ended")
		case s.State == Asking && first && !patient:
			return ErrAsking
		case s.State == Idle:
			if why = l.prompt(ctx, s, mine.words); why == nil || !patient {
				return why
			}
		}
		l.mu.Lock()
		l.waiting = append(l.waiting, mine)
		l.mu.Unlock()
		waits(why)
		select {
		case <-mine.taken:
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
		if !withdraw() {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}

func (l *Local) run(ctx context.Context, input, program string, args ...string) (string, error) {
	path, found := l.env.Find(program)
	if !found {
		return "", fmt.Errorf("%s is not on the PATH of its owner's daemon", program)
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = "/", l.env, strings.NewReader(input), time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s did not take it (%w)", program, err)
	}
	return string(out), nil
}

// prompt gives words to an idle agent.
func (l *Local) prompt(ctx context.Context, s Session, words string) error {
	l.typing.Lock()
	defer l.typing.Unlock()
	report, reported := l.report(s.ID)
	switch {
	case !reported:
		return errors.New("it has no hooks of teamroom's; its owner can run `teamroom connect` and start it again")
	case s.Agent == Codex: // whose hooks run in a server that many panes share
		_, err := l.run(ctx, "", "codex", "queue", "--thread="+s.ID, "--message="+words)
		return err
	case report.Pane == "":
		return errors.New("it is idle and not in tmux, so nothing can wake it")
	}
	socket, _, _ := strings.Cut(report.Tmux, ",")
	tmux := func(input string, args ...string) (string, error) {
		return l.run(ctx, input, "tmux", append([]string{"-u", "-S", socket}, args...)...)
	}
	ready := func(empty bool) error {
		out, err := tmux("", "display-message", "-p", "-t", report.Pane, "#{pane_tty} #{pane_in_mode}#{pane_synchronized} #{cursor_x} #{cursor_y}", ";", "capture-pane", "-p", "-t", report.Pane)
		facts, screen, _ := strings.Cut(out, "\n")
		pane, rows := append(strings.Fields(facts), "", "", "", ""), strings.Split(screen, "\n")
		y, _ := strconv.Atoi(pane[3])
		switch {
		case err != nil || !report.Process.Reads(pane[0]):
			return errors.New("its agent is no longer in front in its pane")
		case pane[1] != "00" || l.running()[s.ID] != Idle || empty && (pane[2] != "2" || y >= len(rows) || !strings.HasPrefix(rows[y], "❯")):
			return errors.New("its owner is using its pane")
		}
		return nil
	}
	if err := ready(true); err != nil {
		return err
	}
	// As a paste, which even a shell would not run.
	if _, err := tmux(mention.ReplaceAllString(words, `$1\@`), "load-buffer", "-b", "teamroom", "-", ";", "paste-buffer", "-p", "-d", "-b", "teamroom", "-t", report.Pane); err != nil {
		return err
	}
	wake.Sleep(context.WithoutCancel(ctx), 300*time.Millisecond) // an Enter that came with it would be a part of it
	if err := ready(false); err != nil {
		return err
	}
	_, err := tmux("", "send-keys", "-t", report.Pane, "Enter")
	return err
}
