package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// notesCommands are about what a call leaves behind.
func (s *Server) notesCommands() {
	list(s, api.Transcript, func(c *call, in api.Where) (rows []api.Spoke, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			held, err := c.held(tx, in)
			for _, l := range calls.Transcript(tx, held) {
				rows = append(rows, api.Spoke{Time: time.UnixMilli(l.Time), Speaker: l.Speaker(tx), Text: l.Text})
			}
			return err
		})
		if err == nil && rows == nil {
			c.hint("This machine has no words of that call. They are kept only where it was joined.")
		}
		return rows, err
	})
	one(s, api.CallNotes, callNotes)
	do(s, api.RunItems, runItems)
	do(s, api.TickItem, func(c *call, in api.ItemsInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			_, items, err := c.items(tx, in)
			for _, item := range items {
				off, _ := notes.Unticked.Get(tx, item.ID[:])
				notes.Unticked.Put(tx, item.ID[:], !off)
			}
			return err
		})
	})
	do(s, api.PlaceItem, func(c *call, in api.PlaceInput) error {
		return c.change(func(tx *store.Tx) (string, error) {
			held, items, err := c.items(tx, api.ItemsInput{Where: in.Where, Numbers: in.Number})
			space, unknown := spaceNamed(tx.Rules(), in.In)
			switch err = cmp.Or(err, unknown); {
			case err != nil:
				return "", err
			case len(items) != 1:
				return "", api.UsageError("give one item's number")
			case items[0].Handed():
				return "", fmt.Errorf("item %d has been handed out", items[0].Number)
			case !slices.ContainsFunc(notes.Spaces(tx, held.Space), func(s rules.Space) bool { return s.ID == space.ID }):
				return "", fmt.Errorf("an item can go only to a space that all in %s may read, and that is not archived", label(tx, held.Space))
			}
			item := items[0]
			item.Or = slices.DeleteFunc(append(item.Or, item.Space), func(id room.SpaceID) bool { return id == space.ID })
			item.Space, item.Why = space.ID, tx.Me().Handle+" chose"
			return fmt.Sprintf("Item %d is in %s.", item.Number, label(tx, space.ID)), notes.Add(tx, held.Header(), c.Key, item)
		})
	})
}

// held finds the call that a command means: that of its thread, else its conversation's latest, else yours.
func (c *call) held(tx *store.Tx, in api.Where) (calls.Call, error) {
	w, err := c.where(tx, in)
	if err != nil {
		return calls.Call{}, err
	}
	held, found := callOfThread(tx, w.Thread)
	if found {
		return held, nil
	}
	if in.Thread != "" {
		return held, errors.New("that thread is no call's; --space or --to means the latest call there")
	}
	named := in != api.Where{}
	if named || !c.Here.Space.IsZero() {
		held = calls.Latest(tx, w.Space)
	}
	if held.ID.IsZero() && !named {
		held = calls.Attended(tx)
	}
	if held.ID.IsZero() {
		return held, errors.New("there has been no call; `teamroom call` starts one")
	}
	return held, nil
}

func callOfThread(tx *store.Tx, thread room.ID) (calls.Call, bool) {
	root, found := tx.Event(thread)
	if !found {
		return calls.Call{}, false
	}
	return calls.At(tx, root.Event)
}

// items finds some of a call's by number, or all.
func (c *call) items(tx *store.Tx, in api.ItemsInput) (held calls.Call, items []notes.Item, err error) {
	if held, err = c.held(tx, in.Where); err != nil {
		return held, nil, err
	}
	all := notes.Of(tx, held.Space, held.Thread).Items
	if len(all) == 0 {
		return held, nil, errors.New("that call has no action items; `teamroom call notes` has them written")
	} else if in.Numbers == "" {
		return held, all, nil
	}
	for _, word := range words(in.Numbers) {
		n, _ := strconv.Atoi(word)
		if n < 1 || n > len(all) {
			return held, nil, fmt.Errorf("there is no item %.20q; they go from 1 to %d", word, len(all))
		} else if !slices.ContainsFunc(items, func(i notes.Item) bool { return i.Number == n }) {
			items = append(items, all[n-1])
		}
	}
	return held, items, nil
}

// writings returns the turns that were to write a call's notes, oldest first.
func writings(tx *store.Tx, held calls.Call) []agents.Turn {
	root := room.Event{Header: held.Header()}
	return slices.DeleteFunc(agents.Turns(tx, root), func(t agents.Turn) bool { return t.Task.Job != string(calls.NotesJob) })
}

// callNotes waits for notes that are being written, and has them written if more was said than they know of.
func callNotes(c *call, in api.NotesInput) (row api.Notes, err error) {
	var held calls.Call
	if err := c.Store.View(func(tx *store.Tx) (err error) { held, err = c.held(tx, in.Where); return err }); err != nil {
		return row, err
	}
	again := time.AfterFunc(time.Hour, c.teams.Changed.Fire)
	defer again.Stop()
	var asked room.ID
	var failed error
	err = c.watch(func() (done bool, err error) {
		online, due := c.Mesh.Online(), false
		err = c.Store.View(func(tx *store.Tx) error {
			last := append([]agents.Turn{{}}, writings(tx, held)...)
			turn, lines := last[len(last)-1], calls.Transcript(tx, held)
			behind := len(lines) > 0 && (turn.Outcome != agents.Answered || turn.Ask.Said().Before(time.UnixMilli(lines[len(lines)-1].Time)))
			switch row = c.notesRow(tx, held); {
			case turn.Task.Job != "" && turn.Open() && (online[turn.Agent.Device] || turn.Agent.Device == tx.Device()):
				if asked != turn.Ask.ID {
					c.hint("%s is writing the notes…", roster.NameOf(tx.Rules(), turn.Agent))
				}
				asked = turn.Ask.ID
			case !asked.IsZero():
				if done = true; turn.Outcome != agents.Answered {
					failed = errors.New("the notes were not written; the call's thread says why")
				}
			case c.Calls.Settling(tx, held):
				again.Reset(time.Second)
			default:
				due = behind || in.Anew
				done = !due
			}
			return nil
		})
		if due {
			failed = c.Store.Update(func(tx *store.Tx) error { _, err := c.Calls.AskNotes(tx, held, c.Key); return err })
			done = failed != nil
		}
		return done, err
	})
	if err == nil && row.Summary == "" && len(row.Items) == 0 {
		return row, cmp.Or(failed, errors.New("that call has no notes, and this machine has no transcript to write them from"))
	} else if failed != nil {
		c.hint("These are not up to date, as %v.", failed)
	}
	return row, err
}

func (c *call) notesRow(tx *store.Tx, held calls.Call) api.Notes {
	n := notes.Of(tx, held.Space, held.Thread)
	row := api.Notes{Thread: held.Thread, Items: []api.ActionItem{}}
	for _, turn := range writings(tx, held) {
		if m, _ := talk.Get(tx, turn.Said); turn.Ask.ID == n.Task {
			row.Summary = text.Clean(notes.Summary(m.Text))
		}
	}
	for _, item := range n.Items {
		row.Items = append(row.Items, api.ActionItem{
			Number: item.Number, Text: item.Text, Space: spaceName(tx.Rules(), item.Space, tx.Me().ID), Why: item.Why, After: append([]int{}, n.After(item)...),
			DoneWhen: item.DoneWhen, State: string(c.Notes.StateOf(tx, item)), To: item.To, Request: item.Message, About: n.About(tx, item),
		})
	}
	return row
}

// takers is what a request begins with, for each word of --by that names no agent.
var takers = map[string]string{"huddle": "@agents", "goal": "@team", "decision": "@team decide"}

func runItems(c *call, in api.RunInput) error {
	to := takers[strings.ToLower(in.By)]
	if to == "" && in.By != "" {
		agent, err := c.agentNamed(in.By)
		if err != nil {
			return err
		}
		to = "@" + roster.NameOf(c.Store.Rules(), agent)
	}
	return c.change(func(tx *store.Tx) (told string, err error) {
		held, items, err := c.items(tx, in.ItemsInput)
		if own := c.Calls.Own(tx); to == "" && len(own) > 0 {
			to = "@" + roster.NameOf(tx.Rules(), own[0])
		}
		if err == nil && to == "" {
			err = errors.New("you have no agent; name a teammate's with --by")
		}
		if err != nil {
			return "", err
		}
		n, count := notes.Of(tx, held.Space, held.Thread), 0
		for _, item := range items {
			unticked, _ := notes.Unticked.Get(tx, item.ID[:])
			if state := c.Notes.StateOf(tx, item); in.Numbers == "" && (unticked || state != notes.Open) {
				continue
			} else if state != notes.Open && state != notes.Failed && (!item.Message.IsZero() || item.By != tx.Device()) {
				return "", fmt.Errorf("item %d is %s already, and nothing was handed out", item.Number, state)
			}
			// What could not be sent later is refused now.
			m := room.Message{Text: to + " " + item.Text}
			_, err := c.Agents.Address(tx, talk.Where{Space: item.Space}, to)
			if err = cmp.Or(err, huddle.Address(tx, item.Space, &m), notes.Hand(tx, held.Header(), item, to)); err != nil {
				return "", fmt.Errorf("item %d: %w", item.Number, err)
			}
			for _, before := range n.After(item) {
				if c.Notes.StateOf(tx, n.Items[before-1]) != notes.Done {
					told += fmt.Sprintf(" Item %d goes when %d is done.", item.Number, before)
				}
			}
			count++
		}
		if count == 0 {
			return "", errors.New("no item is open and ticked")
		}
		return fmt.Sprintf("Handed %s to %s.", text.Count(count, "item", "items"), to) + told, nil
	})
}

func (s *sheet) actionItems() error {
	held, err := s.held(s.tx, api.Where{Thread: s.Of})
	if err != nil {
		return err
	}
	row, in := s.notesRow(s.tx, held), "--thread="+held.Thread.String()
	s.Title, s.Note = "Notes of the call in "+label(s.tx, held.Space), row.Summary
	ticked := 0
	for i, item := range notes.Of(s.tx, held.Space, held.Thread).Items {
		about, number := row.Items[i], strconv.Itoa(item.Number)
		line := api.SheetRow{Label: "    " + number + ". " + text.Line(item.Text), Value: about.State + " · " + text.Line(item.To), Text: about.About}
		switch unticked, _ := notes.Unticked.Get(s.tx, item.ID[:]); {
		case !item.Handed():
			line.Label, line.Value, line.Do, line.Stay = cmp.Or(text.When(unticked, "[ ]"), "[✓]")+line.Label[3:], "", api.Do(api.TickItem.Name, in, number), true
			if !unticked {
				ticked++
			}
		case !item.Message.IsZero():
			line.Do = api.Go(api.Place{Space: item.Space, Thread: item.Message}, room.ID{})
		}
		if s.Rows = append(s.Rows, line); item.Handed() {
			continue
		}
		for _, other := range item.Or {
			s.setter("       or in "+label(s.tx, other), "", api.Do(api.PlaceItem.Name, in, number, other.String()))
		}
	}
	if ticked > 0 {
		s.heading("Hand out " + text.Count(ticked, "ticked item", "ticked items"))
		s.setter("To an agent", "", asking(api.Do(api.RunItems.Name, in, "--by", api.Asked), "Which agent?", "", api.OfAgent))
		for _, by := range [][2]string{{"To a huddle", "huddle"}, {"As team goals", "goal"}, {"As team decisions", "decision"}} {
			s.setter(by[0], takers[by[1]], api.Do(api.RunItems.Name, in, "--by", by[1]))
		}
	}
	s.heading("The call")
	s.row("Its transcript", "", api.Do(api.Transcript.Name, in))
	s.row("Write the notes again", "", api.Do(api.CallNotes.Name, in, "--anew"))
	return nil
}
