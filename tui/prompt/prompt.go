// Package prompt has a text typed in answer to a question, and completes a
// command's argument, there or in the field, with names from the daemon.
package prompt

import (
	"context"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/picker"
	"teamroom/tui/state"
)

const (
	// maxEmoji is the most emoji that are offered for the start of a name.
	maxEmoji = 8
	// namesLast is how long the daemon's names are used before they are asked for again.
	namesLast = 2 * time.Second
)

// Prompter asks and completes.
type Prompter struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Overlays *overlay.Stack

	// names is the daemon's answer to namesFor, which it was asked at askedAt.
	names    []string
	namesFor api.CompleteInput
	askedAt  time.Time
}

// Ask has a text typed, with what completes it on offer. Among fixed choices, the one that is given is marked as current.
func (p *Prompter) Ask(question api.Prompt, onAnswer func(string)) {
	fixedChoices := question.Of.Choices() != nil
	begin, placeholder := question.Given, "Type your answer"
	if fixedChoices {
		begin, placeholder = "", "Choose, or type"
	}
	var opened *picker.Model
	opened = p.Overlays.Pick(question.Question, "", begin, func(typed string) []picker.Row {
		begun, options := p.Complete(question.Of, typed, func() { opened.Refresh() })
		var rows []picker.Row
		if strings.TrimSpace(typed) == "" && question.Skip != "" {
			rows = append(rows, picker.Row{Label: question.Skip, Detail: "enter", Do: func() { onAnswer("") }})
		}
		if strings.TrimSpace(typed) != "" && (!fixedChoices || len(options) == 0) {
			rows = append(rows, picker.Row{Label: typed, Detail: "enter", Do: func() { onAnswer(typed) }})
		}
		for _, option := range options {
			whole := strings.TrimSuffix(typed, begun) + option
			if len(rows) > 0 && rows[0].Fill == "" {
				rows[0].Fill = whole
			}
			if whole != typed || fixedChoices {
				rows = append(rows, picker.Row{Label: whole, Fill: whole, Current: whole == question.Given, Do: func() { onAnswer(whole) }})
			}
		}
		return rows
	})
	opened.Placeholder = placeholder
	opened.GoToCurrent()
}

// AskSecret has a text typed that is not shown.
func (p *Prompter) AskSecret(title string, onAnswer func(string)) {
	opened := p.Overlays.Pick(title, "", "", func(typed string) []picker.Row {
		if typed == "" {
			return nil
		}
		return []picker.Row{{Label: "Save", Detail: "enter", Do: func() { onAnswer(typed) }}}
	})
	opened.Placeholder = "Type or paste it; it stays hidden"
	opened.Mask()
}

// Complete returns the end of a text that is being completed, and what that may become.
// If the daemon must be asked for names, onNames is called once they have come.
func (p *Prompter) Complete(of api.Subject, typed string, onNames func()) (begun string, options []string) {
	begun = typed
	switch {
	case of == "":
		return "", nil
	case of == api.OfEmoji:
		return typed, text.EmojiNames(typed, maxEmoji)
	case of.Choices() != nil:
		options = of.Choices()
	case of == api.OfFile || of == api.OfFolder:
		folder := typed[:strings.LastIndex(typed, "/")+1]
		options = p.namesOf(api.CompleteInput{Of: of, Typed: folder}, onNames)
	default:
		begun = typed[strings.LastIndexAny(typed, ", ")+1:]
		options = p.namesOf(api.CompleteInput{Of: of}, onNames)
	}
	sought := strings.ToLower(room.Bare(begun))
	misses := func(option string) bool { return !strings.Contains(strings.ToLower(option), sought) }
	return begun, slices.DeleteFunc(slices.Clone(options), misses)
}

// namesOf returns the names that are known, and asks the daemon unless they are fresh. Input waits for its answer.
func (p *Prompter) namesOf(in api.CompleteInput, onNames func()) []string {
	if p.namesFor != in {
		p.names = nil
	} else if time.Since(p.askedAt) <= namesLast {
		return p.names
	}
	p.namesFor = in
	p.askedAt = time.Now()
	client := p.Link.BackgroundClient()
	release := p.Loop.HoldInput()
	p.Link.Aside(func(ctx context.Context) loop.Step {
		names, err := api.Complete.List(ctx, client, in)
		if err != nil {
			// Nothing is offered, and the argument can still be typed in full.
			names = nil
		}
		return func() {
			release()
			if p.namesFor == in {
				p.names = names
				onNames()
			}
		}
	})
	return p.names
}
