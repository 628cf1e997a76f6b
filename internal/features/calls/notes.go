package calls

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// crowds are the takers of items that are no single agent. A request to one begins with its address.
var crowds = []struct{ word, address, label string }{
	{"huddle", "@agents", "To a huddle"},
	{"goal", "@team", "As team goals"},
	{"decision", "@team decide", "As team decisions"},
}

// notesCommands are about what a call leaves behind: its transcript, its notes and their action items.
type notesCommands struct {
	store      *store.Store
	places     caller.Places
	calls      *calls.Calls
	agents     *agents.Agents
	dispatcher notes.Dispatcher
	writer     notesWriter
}

func (n notesCommands) register(r *serve.Registry) {
	serve.List(r, api.Transcript, n.transcript)
	serve.One(r, api.CallNotes, n.show)
	serve.Do(r, api.TickItem, n.tick)
	serve.Do(r, api.PlaceItem, n.place)
	serve.Do(r, api.RunItems, n.handOut)
	r.AddSheet(api.NotesSheet, serve.OnChange, serve.InTx(n.sheet))
}

// findCall finds the call that a command means: that of its thread, else its conversation's latest, else your latest.
func (n notesCommands) findCall(req *serve.Request, tx *store.Tx, in api.Where) (calls.Call, error) {
	where, err := n.places.Where(req, tx, in)
	if err != nil {
		return calls.Call{}, err
	}
	call, found := callOfThread(tx, where.Thread)
	if found {
		return call, nil
	}
	if in.Thread != "" {
		return call, errors.New("that thread is no call's; --space or --to means the latest call there")
	}
	isNamed := in != api.Where{}
	if isNamed || !req.Here.Space.IsZero() {
		call = calls.Latest(tx, where.Space)
	}
	if call.ID.IsZero() && !isNamed {
		call = calls.Attended(tx)
	}
	if call.ID.IsZero() {
		return call, errors.New("there has been no call; `teamroom call` starts one")
	}
	return call, nil
}

// findItems finds some of a call's items by their numbers, or all.
func (n notesCommands) findItems(req *serve.Request, tx *store.Tx, in api.ItemsInput) (calls.Call, []notes.Item, error) {
	call, err := n.findCall(req, tx, in.Where)
	if err != nil {
		return call, nil, err
	}
	items, err := notes.Of(tx, call.Space, call.Thread).Select(in.Numbers)
	return call, items, err
}

func (n notesCommands) transcript(req *serve.Request, in api.Where) ([]api.Spoke, error) {
	var rows []api.Spoke
	err := n.store.View(func(tx *store.Tx) error {
		call, err := n.findCall(req, tx, in)
		if err != nil {
			return err
		}
		for _, line := range calls.Transcript(tx, call) {
			rows = append(rows, api.Spoke{Time: time.UnixMilli(line.Time), Speaker: line.Speaker(tx), Text: line.Text})
		}
		return nil
	})
	if err == nil && rows == nil {
		req.Hint("This machine has no words of that call. They are kept only where it was joined.")
	}
	return rows, err
}

func (n notesCommands) show(req *serve.Request, in api.NotesInput) (api.Notes, error) {
	var call calls.Call
	err := n.store.View(func(tx *store.Tx) (err error) {
		call, err = n.findCall(req, tx, in.Where)
		return err
	})
	if err != nil {
		return api.Notes{}, err
	}
	return n.writer.await(req, call, notes.Wait{Anew: in.Anew})
}

func (n notesCommands) tick(req *serve.Request, in api.ItemsInput) error {
	return n.store.Update(func(tx *store.Tx) error {
		_, items, err := n.findItems(req, tx, in)
		if err != nil {
			return err
		}
		for _, item := range items {
			notes.ToggleTick(tx, item)
		}
		return nil
	})
}

func (n notesCommands) place(req *serve.Request, in api.PlaceInput) error {
	return req.Change(n.store, func(tx *store.Tx) (string, error) {
		call, items, err := n.findItems(req, tx, api.ItemsInput{Where: in.Where, Numbers: in.Number})
		if err != nil {
			return "", err
		}
		space, err := spaces.FindFor(tx.Rules(), tx.Me().ID, in.In)
		if err != nil {
			return "", err
		}
		if len(items) != 1 {
			return "", api.UsageError("give one item's number")
		}
		err = notes.Place(tx, call.Header(), req.Key, items[0], space.ID)
		return fmt.Sprintf("Item %d is in %s.", items[0].Number, spaces.Label(tx, space.ID)), err
	})
}

func (n notesCommands) handOut(req *serve.Request, in api.RunInput) error {
	to, err := n.addressOf(req, in.By)
	if err != nil {
		return err
	}
	return req.Change(n.store, func(tx *store.Tx) (string, error) {
		call, items, err := n.findItems(req, tx, in.ItemsInput)
		if err != nil {
			return "", err
		}
		if to == "" {
			own := calls.OwnAgents(tx, n.calls.Crew)
			if len(own) == 0 {
				return "", errors.New("you have no agent; name a teammate's with --by")
			}
			to = "@" + roster.NameOf(tx.Rules(), own[0])
		}
		if in.Numbers == "" {
			items = slices.DeleteFunc(items, func(item notes.Item) bool { return !notes.IsDue(tx, item) })
		}
		if len(items) == 0 {
			return "", errors.New("no item is open and ticked")
		}

		before := notes.Of(tx, call.Space, call.Thread)
		hint := fmt.Sprintf("Handed %s to %s.", text.Count(len(items), "item", "items"), to)
		for _, item := range items {
			if err := n.dispatcher.CheckAndHand(tx, call.Header(), item, to); err != nil {
				return "", err
			}
			for _, awaited := range n.dispatcher.Awaited(tx, before, item) {
				hint += fmt.Sprintf(" Item %d goes when %d is done.", item.Number, awaited)
			}
		}
		return hint, nil
	})
}

// addressOf returns what a request begins with for the value of --by, or nothing if that is not given.
func (n notesCommands) addressOf(req *serve.Request, by string) (string, error) {
	if by == "" {
		return "", nil
	}
	for _, crowd := range crowds {
		if strings.EqualFold(by, crowd.word) {
			return crowd.address, nil
		}
	}
	agent, err := caller.FindAgent(req, n.store, n.agents, by)
	if err != nil {
		return "", err
	}
	return "@" + roster.NameOf(n.store.Rules(), agent), nil
}
