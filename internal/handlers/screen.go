package handlers

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/internal/notify"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxThreads is how many threads the list shows, besides the unread ones.
	maxThreads = 5
	// overviewGap merges a burst of changes into one overview, and a costly one waits overviewShare times what it took.
	overviewShare = 20
	overviewGap   = 25 * time.Millisecond
)

func (s *Server) screenCommands() {
	stream(s, api.WatchOverview, watchOverview)
	stream(s, api.WatchConversation, watchConversation)
	stream(s, api.WatchSheet, watchSheet)
	stream(s, api.WatchAlerts, func(c *call, _ api.None, give func(api.Alert)) error {
		alerts, stop := c.teams.Outlets.Terminal(c.Remote)
		defer stop()
		return relay(c, alerts, func(a notify.Alert) { give(api.Alert{Title: a.Title, Body: a.Body}) })
	})
	do(s, api.Attend, func(c *call, in api.Place) error {
		c.Presence.Type(talk.Where(in))
		return nil
	})
	do(s, api.Seen, func(c *call, in api.SeenInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			return personal.MarkRead(tx, talk.Where(in.Place), store.Seq(in.UpTo))
		})
	})
	list(s, api.Drafts, func(c *call, _ api.None) ([]api.Draft, error) { return store.Read(c.Store, c.draftRows) })
	do(s, api.KeepDraft, func(c *call, in api.Draft) error {
		return c.Store.Update(func(tx *store.Tx) error {
			d := personal.Draft{Where: talk.Where(in.Place), Text: text.When(!c.teams.HoldsKey(in.Text), in.Text)}
			for _, f := range in.Files {
				d.Files = append(d.Files, f.Path)
			}
			if in.Open {
				personal.KeepOpen(tx, d.Where)
			} else {
				personal.KeepDraft(tx, d)
			}
			return nil
		})
	})
	do(s, api.Dismiss, dismiss)
	list(s, api.Complete, complete)
}

// draftRows ends with the conversation to open: where the owner was last.
func (c *call) draftRows(tx *store.Tx) (rows []api.Draft) {
	for _, d := range personal.Drafts(tx) {
		row := api.Draft{Place: api.Place(d.Where), Text: d.Text}
		for _, path := range d.Files {
			if info, err := os.Stat(path); err == nil {
				row.Files = append(row.Files, api.SavedFile{Path: path, Size: info.Size()})
			}
		}
		rows = append(rows, row)
	}
	last := personal.LastOpen(tx)
	if !slices.ContainsFunc(tx.Rules().SpacesOf(tx.Me().ID), func(s rules.Space) bool { return s.ID == last.Space }) {
		last = talk.Where{Space: c.home(tx)}
	}
	return append(rows, api.Draft{Place: api.Place(last), Open: true})
}

func watchOverview(c *call, _ api.None, give func(api.Overview)) error {
	// An error only means that the caller is in no repository to offer.
	repo, _ := c.teams.Git.Discover(c.ctx, c.Dir)
	var last api.Overview
	var next time.Time
	_, passing := c.lastingProgram()
	offers := &offers{repo: repo.Dir, service: passing == nil && c.service().Possible() && !c.Served}
	return c.watch(func() (done bool, err error) {
		wake.Sleep(c.ctx, time.Until(next))
		defer func(began time.Time) {
			next = began.Add(max(overviewGap, min(overviewShare*time.Since(began), time.Second/4)))
		}(time.Now())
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
	o.People, err = members(c.Team)
	if err != nil {
		return o, err
	}
	o.Cards, o.History = c.Cards(), c.Mesh.Progress()
	o.Snippets, o.Newest = c.snippets(), *cmp.Or(c.Newest.Load(), &room.SpaceID{})
	if o.Extras = c.extras(); !c.Served {
		o.Cards = append(o.Cards, c.teams.SSH.Cards()...)
	}
	o.Sessions = c.sessionRows(c.Sharing.Others())
	o.Call, o.Farewell = c.current(), c.Calls.Farewell()
	for _, going := range c.Calls.Going() {
		o.Calling = append(o.Calling, going.Space)
	}
	config, typists := c.teams.Settings.Config(), c.Presence.Typists()
	o.ForYou = len(slices.DeleteFunc(slices.Clone(o.Cards), func(c room.Card) bool { return !c.Waiting }))
	o.Look = api.Look{Theme: config.Theme, Glyphs: config.Glyphs, Mouse: config.Mouse, Keys: c.teams.Settings.Keys()}
	for _, problem := range c.teams.Settings.Problems() {
		o.Look.Problems = append(o.Look.Problems, problem.Error())
	}
	off, checkouts := c.teams.Machine.Drivers.Problems(), offers.checkouts(c)
	err = c.Store.View(func(tx *store.Tx) error {
		o.Spaces, o.Directs, o.Home = spaceRows(tx), directRows(tx), c.home(tx)
		pool := huddle.PoolOf(tx)
		for _, spaces := range [][]api.Space{o.Spaces, o.Directs} {
			for i, s := range spaces {
				spaces[i].Crew, spaces[i].Specialists = len(pool.Members(tx, s.ID)), len(pool.Specialists(tx, s.ID))
				if spaces[i].Specialists > 0 {
					spaces[i].Answering = string(huddle.CrewOf(tx, s.ID).Answering)
				}
			}
		}
		for i, card := range o.Cards {
			o.Cards[i].Space = cmp.Or(card.Space, o.Home)
		}
		o.Cards = append(o.Cards, c.advice(tx, offers, checkouts, o.Problem, off)...)
		for i, t := range threadRows(tx, 50) {
			if i < maxThreads || t.Unread > 0 {
				o.Threads = append(o.Threads, t)
			}
		}
		for _, item := range personal.Inbox(tx, 200) {
			if item.Fresh(tx) {
				o.ForYou++
			}
		}
		o.Later = len(schedule.Pending(tx)) + len(personal.SavedMessages(tx))
		for _, h := range typists {
			o.Typing = append(o.Typing, api.Typist{Place: api.Place(talk.WhereOf(h)), Name: tx.Rules().Speaker(h)})
		}
		for _, g := range tx.Rules().Groups() {
			o.Groups = append(o.Groups, g.Name)
		}
		return tx.Rules().Outdated()
	})
	return o, err
}

func threadRows(tx *store.Tx, limit int) (rows []api.Thread) {
	for _, w := range personal.Threads(tx, limit) {
		for _, root := range rootOf(tx, w) {
			if row := (api.Thread{Place: api.Place(w), Title: title(root), Unread: personal.Unread(tx, w)}); !root.Erased() || row.Unread > 0 {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// title is a thread's first words, less a name that they begin with.
func title(root talk.Message) string {
	words := text.Clip(root.Text[:min(len(root.Text), 400)], 80)
	if name, rest, _ := strings.Cut(words, " "); strings.HasPrefix(name, "@") && rest != "" {
		words = rest
	}
	return cmp.Or(words, text.When(root.Erased(), "(deleted)"), "(a file)")
}
