package handlers

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const maxOption = 200 // bytes

func poll(c *call, in api.PollInput) (api.Sent, error) {
	var parts []string
	for part := range strings.SplitSeq(in.Text, "|") {
		if part = strings.TrimSpace(part); slices.ContainsFunc(parts[min(1, len(parts)):], func(other string) bool { return strings.EqualFold(other, part) }) {
			return api.Sent{}, fmt.Errorf("the answer %.40q is there twice", part)
		} else if part != "" {
			parts = append(parts, part)
		}
	}
	p := &room.Poll{}
	if n := len(parts) - 1; n > 0 && strings.EqualFold(parts[n], "multi") {
		parts, p.Multi = parts[:n], true
	}
	if len(parts) < 3 {
		return api.Sent{}, api.UsageError("give a question and at least two answers, parted by |")
	}
	if p.Options = parts[1:]; len(p.Options) > room.MaxOptions || slices.ContainsFunc(p.Options, func(o string) bool { return len(o) > maxOption }) {
		return api.Sent{}, fmt.Errorf("a poll may have at most %d answers, of %d bytes each", room.MaxOptions, maxOption)
	}
	return c.post(in.Where, room.Message{Text: parts[0], Poll: p}, nil)
}

func vote(c *call, in api.VoteInput) error {
	return c.onMessage(in.ID, func(tx *store.Tx, m talk.Message, h room.Header) (room.Draft, error) {
		if m.Poll == nil {
			return room.Draft{}, errors.New("that message is no poll")
		}
		// "#2" is the second answer even where an answer is "2".
		choice := slices.IndexFunc(m.Poll.Options, func(o string) bool { return strings.EqualFold(o, in.Answer) })
		if n, err := strconv.Atoi(strings.TrimPrefix(in.Answer, "#")); err == nil && (choice < 0 || in.Answer[0] == '#') {
			choice = n - 1
		}
		if choice < 0 || choice >= len(m.Poll.Options) {
			return room.Draft{}, fmt.Errorf("the poll has no answer %.40q; it has %s", in.Answer, strings.Join(m.Poll.Options, ", "))
		}
		mine := m.Votes[tx.Me().ID]
		others := slices.DeleteFunc(slices.Clone(mine), func(o int) bool { return o == choice || !m.Poll.Multi })
		if !slices.Contains(mine, choice) {
			others = append(others, choice)
		}
		return room.Voted.Draft(h, room.Vote{Options: others}), nil
	})
}
