// Package links makes teamroom's links, finds what one names, and hands one to a TUI that is open.
package links

import (
	"slices"
	"strings"
	"sync"

	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Team   *serve.Team
	Teams  serve.Teams
	Places caller.Places
	// Screens is the machine's, for all its teams.
	Screens *Screens
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.MakeLink, d.makeLink)
	serve.One(r, api.OpenLink, func(_ *serve.Request, in api.NameInput) (api.Target, error) { return d.findTarget(in.Name) })
	serve.One(r, api.PassLink, d.passLink)
	serve.Stream(r, api.WatchLinks, d.watchLinks)

	copyTeamLink := serve.FixedRow("Copy the team's link", "", api.MakeLink.Action(api.LinkInput{Whole: true}))
	r.Menu(api.TeamSheet).AddAt(90, "link", copyTeamLink)
	r.Menu(api.SpaceSheet).AddAt(100, "link", func(sheet *serve.Sheet) error {
		sheet.Row("Copy link", "", api.MakeLink.Action(api.LinkInput{Where: api.Where{Space: sheet.Of}}))
		return nil
	})
	r.Menu(api.OpenSheet).AddAt(50, "links", serve.InTx(addLinksOfMessage))
}

func (d Deps) makeLink(req *serve.Request, in api.LinkInput) (api.Text, error) {
	var link room.Link
	err := d.Team.Store.View(func(tx *store.Tx) (err error) {
		link, err = d.linkTo(req, tx, in)
		return err
	})
	if err != nil {
		return api.Text{}, err
	}
	link.Text = in.Text
	// A link is given out only if it would open.
	_, err = d.findTarget(link.String())
	return api.Text{Text: link.String()}, err
}

func (d Deps) linkTo(req *serve.Request, tx *store.Tx, in api.LinkInput) (room.Link, error) {
	team := d.Team.ID().InLink()
	switch {
	case in.Whole:
		return room.Link{Kind: room.TeamLink, Name: team}, nil
	case in.Sheet != "":
		name, of, _ := strings.Cut(in.Sheet, "/")
		return room.Link{Kind: room.SheetLink, Team: team, Name: name, Of: of}, nil
	case in.ID != "":
		message, err := talk.Find(tx, in.ID)
		return room.Link{Kind: room.MessageLink, Name: message.ID.InLink()}, err
	}
	where, err := d.Places.Where(req, tx, in.Where)
	if where.Thread.IsZero() {
		return room.Link{Kind: room.SpaceLink, Name: where.Space.InLink()}, err
	}
	return room.Link{Kind: room.ThreadLink, Name: where.Thread.InLink()}, err
}

// passLink hands a link to the newest TUI, and reports whether there is one.
func (d Deps) passLink(_ *serve.Request, in api.NameInput) (bool, error) {
	if _, err := d.findTarget(in.Name); err != nil {
		return false, err
	}
	return d.Screens.offer(in.Name), nil
}

func (d Deps) watchLinks(req *serve.Request, _ api.None, give func(string)) error {
	links, remove := d.Screens.add()
	defer remove()
	return serve.Relay(req, links, give)
}

// addLinksOfMessage offers to follow each link in a message's text: teamroom's own, and then those to the web.
func addLinksOfMessage(sheet *serve.Sheet, tx *store.Tx) error {
	message, err := talk.Find(tx, sheet.Of)
	if err != nil {
		return err
	}
	for _, link := range room.Linked(message.Text) {
		if target, found := linkedMessage(tx, link); found {
			sheet.Row("Go to "+rows.Title(target), spaces.Label(tx, target.Stream.Space), api.FollowLink(link))
		} else {
			sheet.Row(link, "", api.FollowLink(link))
		}
	}
	for _, link := range room.Links(message.Text) {
		sheet.Row(link, "", api.FollowLink(link))
	}
	return nil
}

func linkedMessage(tx *store.Tx, typed string) (talk.Message, bool) {
	link, err := room.ParseLink(typed)
	if err != nil || link.Kind != room.MessageLink && link.Kind != room.ThreadLink {
		return talk.Message{}, false
	}
	message, err := talk.Find(tx, link.Name)
	return message, err == nil
}

// Screens is the TUIs that are open on this machine. The zero value has none.
type Screens struct {
	mu sync.Mutex
	// links takes those for each, the newest last.
	links []chan string
}

func (s *Screens) add() (links <-chan string, remove func()) {
	added := make(chan string, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.links = append(s.links, added)
	return added, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.links = slices.DeleteFunc(s.links, func(other chan string) bool { return other == added })
	}
}

// offer gives a link to the newest TUI, unless that has yet to take the last one. It reports whether any is open.
func (s *Screens) offer(link string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.links) == 0 {
		return false
	}
	select {
	case s.links[len(s.links)-1] <- link:
	default:
	}
	return true
}
