package agents

import (
	"errors"
	"fmt"
	"log/slog"

	"teamroom/agents/driver"
	"teamroom/room"
)

// endReason is an error that ends a turn without an answer. Its words are the notice in the thread.
type endReason struct {
	outcome Outcome
	words   string
	// retry, if set, tells the asker how to go on. An isolated turn leaves it out, as what asked for it asks again.
	retry string
}

// stopReason is the reason of a turn that someone or some rule has stopped.
func stopReason(words string) endReason { return endReason{outcome: Stopped, words: words} }

// refusal is the reason of a turn that is not taken, or has failed.
func refusal(words string) endReason { return endReason{outcome: Failed, words: words} }

func (r endReason) withRetry(retry string) endReason {
	r.retry = retry
	return r
}

func (r endReason) Error() string {
	if r.retry == "" {
		return r.words
	}
	return r.words + " " + r.retry
}

// notice returns what the thread of a request is told.
func (r endReason) notice(req *request) string {
	if req.isolated() {
		return r.words
	}
	return r.Error()
}

// askAgain begins each sentence that tells the asker to retry in the notice's own thread.
const askAgain = "Ask again in this thread"

const askAgainToGoOn = askAgain + " to go on."

var (
	errCutShort     = refusal("The turn was cut short, as teamroom stopped on its owner's machine.").withRetry(askAgainToGoOn)
	errTooOld       = refusal("Not taken, as the request is over a day old.").withRetry(askAgain + " if it is still wanted.")
	errTaskDeclined = refusal("Stopped, as its owner declined this request.")
	errGoalDeclined = refusal("Its owner declined this goal, so their machine takes no part in it.")
	errOwnersBranch = refusal("Not taken, as this thread's work depends on a branch of its owner's, " +
		"and a teammate's request gets only the default branch. Ask in a new thread, or here once that branch is merged.")
)

// reasonFor words a turn's failure for the room. Only what was marked as fit for
// the room is told there, and the rest goes to the daemon's log.
func reasonFor(cause error, req *request, owner string, log *slog.Logger) endReason {
	if reason, ok := errors.AsType[endReason](cause); ok {
		return reason
	}
	name := room.Speaker(owner, req.agent())
	switch {
	case errors.Is(cause, driver.ErrSignedOut) && req.profile.Driver != nil:
		return refusal(fmt.Sprintf("%s is signed out. Ask again once %s has run `%s`.", name, owner, req.profile.Driver.SignIn()))
	case errors.Is(cause, driver.ErrNotInstalled):
		return refusal(fmt.Sprintf("%s is no longer installed. Ask again once %s has put it back.", name, owner))
	}
	words := "something failed on its owner's machine, whose daemon.log says what"
	failure, isFailure := errors.AsType[driver.Failure](cause)
	if isFailure {
		words = failure.Error()
	}
	toldWhole := isFailure && words == cause.Error()
	if !toldWhole {
		log.Error("turn failed", "why", cause)
	}
	if _, ok := errors.AsType[driver.DetailedFailure](cause); ok {
		words += "; its owner sees more with `teamroom debug " + req.agent() + "`"
	}
	return refusal("Could not finish: " + words + ".").withRetry(askAgain + " to retry.")
}
