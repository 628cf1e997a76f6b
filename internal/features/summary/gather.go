package summary

import (
	"fmt"
	"slices"

	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxRecent is how many of a conversation's newest messages are summed up if none is unread.
	maxRecent = 50
	// maxLeadIn is how many read messages go with a conversation's unread ones. Opening it has marked about a screen of them read.
	maxLeadIn = 20
)

// candidate is a message that a summary is to cover, if it fits.
type candidate struct {
	arrival store.Seq
	where   talk.Where
	// isForYou marks an unread message that names you, or is said to you in a direct conversation.
	isForYou bool
}

// digestOf returns what an agent is given of a space or a thread, or with zero of everywhere.
func digestOf(tx *store.Tx, where talk.Where) digest {
	if where.Space.IsZero() {
		return digestOfEverywhere(tx)
	}
	place := spaces.Label(tx, where.Space)
	if !where.Thread.IsZero() {
		place = "this thread of " + place
	}
	unread := unreadOf(tx, where)
	if len(unread) == 0 {
		return digestOfRecent(tx, where, place)
	}
	read := fit(tx, unread)
	read.covers = fmt.Sprintf("%s in %s.", text.Count(len(unread), "unread message", "unread messages"), place)
	read.addContext(tx, leadIn(tx, where, unread))
	return read
}

func digestOfEverywhere(tx *store.Tx) digest {
	var unread []candidate
	conversations := 0
	for _, space := range spaces.Mine(tx) {
		found := unreadOf(tx, talk.Where{Space: space.ID})
		if tx.Rules().Left(tx.Me().ID, space.ID) || personal.Muted.Holds(tx, space.ID) {
			found = slices.DeleteFunc(found, func(c candidate) bool { return !c.isForYou })
		}
		if len(found) > 0 {
			conversations++
		}
		unread = append(unread, found...)
	}
	if len(unread) == 0 {
		return digest{covers: "Nothing is unread. Name a conversation to sum up its newest messages."}
	}
	read := fit(tx, unread)
	read.covers = fmt.Sprintf("%s in %s.",
		text.Count(len(unread), "unread message", "unread messages"), text.Count(conversations, "conversation", "conversations"))
	read.addContext(tx, nil)
	return read
}

func digestOfRecent(tx *store.Tx, where talk.Where, place string) digest {
	page, _ := talk.Page(tx, where, nil, maxRecent)
	if root, found := talk.RootOf(tx, where); found && len(page) == 0 {
		page = []talk.Message{root}
	}
	var recent []candidate
	for _, message := range page {
		recent = append(recent, candidate{arrival: message.Seq, where: where})
	}
	read := fit(tx, recent)
	if len(read.messages) == 0 {
		return digest{covers: "Nothing has been said in " + place + "."}
	}
	read.covers = fmt.Sprintf("Nothing is unread in %s, so this covers its last %s, since %s.",
		place, text.Count(len(page), "message", "messages"), rows.BriefTime(page[0].Said()))
	read.addContext(tx, nil)
	return read
}

// unreadOf returns what is unread in a thread, or in a space and those of its threads that are yours or are new. The replies in
// other threads are not counted as unread anywhere, and would be in every summary.
func unreadOf(tx *store.Tx, scope talk.Where) []candidate {
	var found []candidate
	space := tx.Rules().Space(scope.Space)
	for where, arrivals := range personal.UnreadInSpace(tx, scope.Space) {
		if !scope.Thread.IsZero() && where != scope {
			continue
		}
		isWanted := where == scope || personal.Follows(tx, where) || isNewThread(tx, where)
		for _, arrival := range arrivals {
			// A broadcast is among the space's own messages too.
			if where != scope && personal.IsUnread(tx, scope, arrival) {
				continue
			}
			c := candidate{arrival: arrival, where: where, isForYou: isForYou(tx, space, arrival)}
			if isWanted || c.isForYou {
				found = append(found, c)
			}
		}
	}
	return found
}

func isNewThread(tx *store.Tx, thread talk.Where) bool {
	root, found := tx.Event(thread.Thread)
	return found && personal.IsUnread(tx, talk.Where{Space: thread.Space}, root.Seq)
}

func isForYou(tx *store.Tx, space rules.Space, arrival store.Seq) bool {
	isWithYourAgent := space.Agent.Agent != ""
	if space.Direct != nil && !isWithYourAgent || personal.ReasonFor(tx, arrival) == personal.Mention {
		return true
	}
	// The inbox forgets after two weeks, and you may have been away for longer.
	event := tx.At(arrival)
	body, _ := room.Said.Read(event.Event)
	asksYou := event.Agent == "" || body.Question != nil
	return asksYou && slices.Contains(body.Mentions, room.Mention{Person: tx.Me().ID})
}

// leadIn returns the messages of a conversation just before its first unread one, or its newest if only its threads have any.
func leadIn(tx *store.Tx, where talk.Where, unread []candidate) []talk.Message {
	var before []byte
	if slices.ContainsFunc(unread, func(c candidate) bool { return c.where == where }) {
		position := tx.At(personal.FirstUnread(tx, where)).Position()
		before = position[:]
	}
	page, _ := talk.Page(tx, where, before, maxLeadIn)
	return page
}
