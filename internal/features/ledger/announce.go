package ledger

import (
	"errors"
	"strings"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

func (d Deps) announce(req *serve.Request, in api.AnnounceInput) (row api.Entry, err error) {
	item, err := readItem(req, in)
	if err != nil {
		return row, err
	}
	expected := 0
	if in.Expect != nil {
		expected = *in.Expect
	}

	err = d.Store.Update(func(tx *store.Tx) error {
		reader, err := d.reader(req, tx, in.Space)
		if err != nil {
			return err
		}
		if err := d.checkAgentMayAnnounce(req, tx, reader.Space); err != nil {
			return err
		}
		item.For = reader.Person
		item.Work = ledger.WorkOf(tx, reader.Space, item)
		header := room.Header{Stream: room.TalkIn(reader.Space), Thread: item.Work, Agent: caller.Agent(req)}
		entry, err := ledger.Announce(tx, header, in.Text, item, expected, req.Key)
		if err != nil {
			return err
		}
		row = entryRow(tx, entry)
		return nil
	})
	if err != nil {
		return row, err
	}
	req.Hintf("Announced in %s.", api.Label(row.Space))
	return row, nil
}

// readItem returns what an announcement's flags say that it concerns.
func readItem(req *serve.Request, in api.AnnounceInput) (item ledger.Item, err error) {
	item = ledger.Item{Sort: ledger.Decision, Key: strings.TrimSpace(in.Key), Unit: strings.TrimSpace(in.Done)}
	for typed := range strings.SplitSeq(strings.Join(in.Tokens, ","), ",") {
		if token := strings.TrimSpace(typed); token != "" {
			item.Tokens = append(item.Tokens, token)
		}
	}
	switch {
	case in.Intent && item.Unit != "":
		return item, api.UsageError("give either --intent or --done")
	case in.Intent:
		item.Sort = ledger.Intent
	case item.Unit != "":
		item.Sort = ledger.Done
	}
	item.Paths, err = readGlobs(req, in.Paths...)
	return item, err
}

// checkAgentMayAnnounce holds a caller that is an agent to its rate of messages, and to its own space.
func (d Deps) checkAgentMayAnnounce(req *serve.Request, tx *store.Tx, space room.SpaceID) error {
	agent := caller.Agent(req)
	if agent == "" {
		return nil
	}
	if err := agents.Spend(tx, agent); err != nil {
		return err
	}
	if space != d.Access.OwnSpace(req, tx) {
		return errors.New("you may announce only in your own space")
	}
	return nil
}

func (d Deps) heartbeat(req *serve.Request, in api.HeartbeatInput) (api.Text, error) {
	var (
		reader ledger.Reader
		unseen []ledger.Entry
	)
	err := d.Store.View(func(tx *store.Tx) (err error) {
		reader, err = d.reader(req, tx, "")
		if err != nil {
			return err
		}
		unseen, _ = reader.Unseen(tx)
		return nil
	})
	if err != nil {
		return api.Text{}, err
	}
	d.Ledger.Beat(reader, caller.Agent(req), in.Doing)
	return api.Text{Text: "Noted. The tool changes_since has " + text.Count(len(unseen), "entry", "entries") + " for you."}, nil
}
