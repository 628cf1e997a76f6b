package serve

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	pageSize   = 100
	maxThreads = 6
	// overviewGap merges a burst of changes into one overview.
	overviewGap = 25 * time.Millisecond
)

func (s *Server) screenCommands() {
	stream(s, api.WatchOverview, watchOverview)
	stream(s, api.WatchConversation, watchConversation)
	one(s, api.Older, func(c *call, in api.OlderInput) (api.Update, error) {
		return store.Read(c.Store, func(tx *store.Tx) api.Update {
			before, _ := tx.Event(in.Before)
			place := before.Place()
			return page(tx, talk.Where(in.Place), place[:])
		})
	})
	do(s, api.Seen, func(c *call, in api.SeenInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			return personal.MarkRead(tx, talk.Where(in.Place), store.Seq(in.UpTo))
		})
	})
	list(s, api.Drafts, func(c *call, _ api.None) (rows []api.Draft, err error) {
		drafts, err := store.Read(c.Store, personal.Drafts)
		for _, d := range drafts {
			rows = append(rows, api.Draft{Place: api.Place(d.Where), Text: d.Text})
		}
		return rows, err
	})
	do(s, api.KeepDraft, func(c *call, in api.Draft) error {
		return c.Store.Update(func(tx *store.Tx) error {
			personal.KeepDraft(tx, personal.Draft{Where: talk.Where(in.Place), Text: in.Text})
			return nil
		})
	})
	do(s, api.Dismiss, dismiss)
	list(s, api.Complete, complete)
}

func watchOverview(c *call, _ api.None, give func(api.Overview)) error {
	// An error only means that the caller is in no repository to offer.
	repo, _ := c.teams.Git.Discover(c.ctx, c.Dir)
	var last api.Overview
	var lastAt time.Time
	offers := &offers{repo: repo.Dir}
	return c.watch(func() (done bool, err error) {
		wake.Sleep(c.ctx, overviewGap-time.Since(lastAt))
		lastAt = time.Now()
		// Joining a team changes which is current.
		if c.Team, err = c.teams.Named(c.Caller.Team); err != nil {
			return false, err
		}
		now, err := c.overview(offers)
		if err == nil && !reflect.DeepEqual(now, last) {
			last = now
			give(now)
		}
		return false, err
	})
}

func (c *call) overview(offers *offers) (o api.Overview, err error) {
	if o.Teams, err = teamRows(c.teams); err != nil {
		return o, err
	}
	for _, t := range o.Teams {
		if t.ID == c.ID() {
			o.Team = t
		}
	}
	if o.Agents, err = agentRows(c.Team); err != nil {
		return o, err
	}
	if problem := c.Problem(); problem != nil {
		o.Problem = problem.Error()
	}
	o.People, o.Cards = members(c.Team), c.Agents.Cards()
	off, checkouts := c.teams.Machine.Problems(), offers.checkouts(c)
	err = c.Store.View(func(tx *store.Tx) error {
		o.Spaces, o.Directs, o.Home = spaceRows(tx), directRows(tx), c.home(tx)
		o.Cards = append(o.Cards, c.advice(tx, offers.repo, checkouts, o.Problem, off)...)
		for _, w := range personal.Threads(tx, maxThreads) {
			for _, root := range rootOf(tx, w) {
				o.Threads = append(o.Threads, api.Thread{Place: api.Place(w), Title: title(root), Unread: personal.Unread(tx, w)})
			}
		}
		return tx.Rules().Outdated()
	})
	return o, err
}

// title is a thread's first words, less a name that they begin with.
func title(root talk.Message) string {
	words := text.Clip(root.Text[:min(len(root.Text), 400)], 80)
	if name, rest, _ := strings.Cut(words, " "); strings.HasPrefix(name, "@") && rest != "" {
		words = rest
	}
	return cmp.Or(words, "(deleted)")
}

func page(tx *store.Tx, w talk.Where, before []byte) api.Update {
	messages, more := talk.Page(tx, w, before, pageSize)
	if !more {
		messages = append(rootOf(tx, w), messages...)
	}
	return api.Update{Messages: messageRows(tx, messages), More: more, Newest: uint64(tx.Last())}
}

// watcher keeps one client's conversation up to date.
type watcher struct {
	where    talk.Where
	position store.Seq
	people   []rules.Person
	// waiting is the messages that were sent as being on this machine alone.
	waiting []room.ID
}

func watchConversation(c *call, in api.Place, give func(api.Update)) error {
	w := watcher{where: talk.Where(in)}
	return c.watch(func() (bool, error) {
		u, err := store.Read(c.Store, w.next)
		if err == nil && (u.Reset || len(u.Messages)+len(u.Gone) > 0) {
			w.sent(u)
			give(u)
		}
		return false, err
	})
}

func (w *watcher) sent(u api.Update) {
	for _, m := range u.Messages {
		if m.Waiting && !slices.Contains(w.waiting, m.ID) {
			w.waiting = append(w.waiting, m.ID)
		}
	}
}

// next merges all changes since the last update. It starts afresh if that is
// cheaper, as when history pours in, or if people's names may have changed.
func (w *watcher) next(tx *store.Tx) (u api.Update) {
	var touched []room.ID
	for change := range tx.Changes(w.position) {
		if w.position = change.Position; change.Stream == room.TalkIn(w.where.Space) {
			touched = append(touched, talk.Touched(change)...)
		}
	}
	w.waiting = slices.DeleteFunc(w.waiting, func(id room.ID) bool {
		e, _ := tx.Event(id)
		if !tx.Undelivered(e) {
			touched = append(touched, id)
		}
		return !tx.Undelivered(e)
	})
	people := tx.Rules().People()
	renamed := w.people == nil || slices.ContainsFunc(w.people, func(p rules.Person) bool { return tx.Rules().Person(p.ID).Handle != p.Handle })
	if w.people = people; renamed || len(touched) > 2*pageSize || w.position != tx.Position() {
		w.position, u = tx.Position(), page(tx, w.where, nil)
		u.Reset = true
		return u
	}
	u.Newest = uint64(tx.Last())
	slices.SortFunc(touched, room.ID.Compare)
	for _, id := range slices.Compact(touched) {
		e, _ := tx.Event(id)
		if talk.WhereOf(e.Header) != w.where && id != w.where.Thread {
			continue
		}
		if m, ok := talk.Read(tx, e); ok {
			u.Messages = append(u.Messages, messageRow(tx, m))
		} else {
			u.Gone = append(u.Gone, id)
		}
	}
	return u
}

func complete(c *call, in api.CompleteInput) (names []string, err error) {
	switch in.Of {
	case api.OfSpace:
		for _, s := range c.Store.Rules().SpacesOf(c.Store.Me().ID) {
			if s.Direct == nil {
				names = append(names, s.Name)
			}
		}
	case api.OfPerson:
		for _, p := range c.Store.Rules().People() {
			names = append(names, p.Handle)
		}
	case api.OfMachine:
		for _, d := range c.Store.Rules().DevicesOf(c.Store.Me().ID) {
			names = append(names, machineName(d))
		}
	case api.OfSwitch:
		for _, sw := range rules.AllSwitches() {
			names = append(names, string(sw.Switch))
		}
	case api.OfAgent:
		rows, _ := agentRows(c.Team)
		for _, a := range rows {
			names = append(names, "@"+strings.Replace(a.Name, room.AgentMark, ".", 1))
		}
	case api.OfApproval:
		for _, a := range c.Agents.Approvals() {
			names = append(names, a.ID)
		}
	case api.OfTeam:
		for _, t := range c.teams.All() {
			names = append(names, t.Store.Rules().Name)
		}
	}
	return names, nil
}
