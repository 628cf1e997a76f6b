package sessions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
)

// The words of `share`: what is shared, and with whom besides people by name.
const (
	seeWord      = "sessions"
	steerWord    = "steer"
	nobodyWord   = "off"
	everyoneWord = "everyone"
)

const (
	// steerWaitTime is how long `session steer --wait` waits.
	steerWaitTime = 2 * time.Hour
	// maxCardTitle is how much of a session's title the card of a steering line has.
	maxCardTitle = 40
)

func (f feature) share(_ *serve.Request, in api.ShareInput) (api.Text, error) {
	what, names, err := splitShare(in.Words)
	if err != nil {
		return api.Text{}, err
	}
	terms := f.sharing.Terms()
	if names == "" {
		return api.Text{Text: f.describeTerms(terms)}, nil
	}

	state := f.Store.Rules()
	audience, err := findAudience(state, names)
	if err != nil {
		return api.Text{}, err
	}
	if what == steerWord {
		terms = terms.SteeredBy(audience)
	} else {
		terms = terms.SeenBy(state, audience)
	}
	if err := f.sharing.Set(terms); err != nil {
		return api.Text{}, err
	}
	return api.Text{Text: f.describeTerms(terms)}, nil
}

// splitShare parts the words of `share` into what is shared, and the names of those with whom. There may be no names.
func splitShare(typed string) (what, names string, err error) {
	words := slices.DeleteFunc(people.SplitList(strings.ToLower(typed)), func(word string) bool { return word == "with" || word == "and" })
	if len(words) == 0 {
		return seeWord, "", nil
	}
	switch words[0] {
	case seeWord, steerWord:
		return words[0], strings.Join(words[1:], " "), nil
	case nobodyWord, everyoneWord:
		return seeWord, strings.Join(words, " "), nil
	}
	return "", "", api.UsageError("begin with sessions or steer, as in: share sessions with sam and theo")
}

func findAudience(state *rules.State, names string) (sessions.Audience, error) {
	switch names {
	case nobodyWord:
		return sessions.Audience{}, nil
	case everyoneWord:
		return sessions.Audience{Everyone: true}, nil
	}
	ids, err := people.FindList(state, names)
	return sessions.Audience{People: ids}, err
}

func (d Deps) describeTerms(terms sessions.Terms) string {
	state := d.Store.Rules()
	return fmt.Sprintf("This machine's coding sessions are seen by %s, and may be steered by %s. "+
		"Each sees only those in the folders of their spaces.", terms.See.Describe(state), terms.Steer.Describe(state))
}

// steer offers a line to a teammate's session, and gives a row each time that the line's fate changes.
func (f feature) steer(req *serve.Request, in api.SteerInput, give func(api.Steered)) error {
	session, err := f.sharing.FindVisible(in.ID)
	if err != nil {
		return err
	}
	id, err := f.sharing.Steer(session, in.Text)
	if err != nil {
		return err
	}
	patience := replyTime
	if in.Wait {
		patience = steerWaitTime
	}

	var last sessions.Steer
	err = f.await(req, session.ID, patience, func(now sessions.Shared) bool {
		for _, line := range now.Steers {
			if line.ID == id && steerRow(line) != steerRow(last) {
				last = line
				give(steerRow(line))
			}
		}
		isSettled := last.Fate == sessions.Sent || last.Fate == sessions.Declined
		return isSettled || last.Fate != "" && !in.Wait
	})
	if last.Fate == sessions.Declined {
		return errors.New("the line did not go in")
	}
	return err
}

func steerRow(line sessions.Steer) api.Steered {
	return api.Steered{State: string(line.Fate), Why: line.Why}
}

// askToSteer returns once the owner has allowed a teammate's line into one of their sessions, or why they have not.
func (d Deps) askToSteer(ctx context.Context, by room.PersonID, session sessions.Session, line string) error {
	where, err := d.Access.CardPlace(session.Dir)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("It goes into %q, in %s, marked as theirs. That agent has all your rights. This lapses after 15 minutes.",
		text.Clip(session.Title, maxCardTitle), session.Folder)
	permission := driver.Permission{Tool: "your session " + sessions.Short(session.ID), Title: "Steer your coding session", Detail: line}
	return d.Approvals.Ask(ctx, approval.Approval{Permission: permission, Agent: session.Agent, Where: where, Asker: by, Note: note})
}
