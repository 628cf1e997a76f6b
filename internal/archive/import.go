package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"teamroom/internal/slack"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// batch is how many messages one transaction imports.
const batch = 500

// Counts is what an import did.
type Counts struct {
	Spaces, Messages, Replies, Reactions, Files int
	// Present counts the messages that an earlier run had brought.
	Present int
	// Skipped counts the rest, by why, and Broken names what could not be read.
	Skipped map[string]int
	Broken  []string
}

type importer struct {
	Counts
	ctx    context.Context
	store  *store.Store
	export *export
	slack.Names
	members map[string]room.PersonID
}

// ImportSlack brings an export's messages into a room, as imported by you. What
// is there already is left, so a second run adds nothing.
func ImportSlack(ctx context.Context, s *store.Store, path string, progress func(name string, done, of int)) (Counts, error) {
	x, err := openExport(path)
	if err != nil {
		return Counts{}, err
	}
	defer x.Close()
	im := &importer{
		Counts: Counts{Skipped: map[string]int{}}, ctx: ctx, store: s, export: x,
		Names: slack.Names{People: map[string]string{}, Channels: map[string]string{}}, members: map[string]room.PersonID{},
	}
	// Without these lists, names would be wrong for good, or private talk made open.
	users, err := readList[user](x, "users.json")
	if err != nil {
		return im.Counts, err
	}
	im.meet(users)
	channels, err := im.channelList()
	folders, _ := fs.ReadDir(x, ".")
	for _, f := range folders {
		days, _ := fs.Glob(x, f.Name()+"/????-??-??.json")
		if len(days) > 0 && !slices.ContainsFunc(channels, func(c channel) bool { return cmp.Or(c.Name, c.ID) == f.Name() }) {
			im.Broken = append(im.Broken, f.Name()+": no list of channels has it")
		}
	}
	for i, c := range channels {
		if err == nil {
			progress(im.Channels[c.ID], i, len(channels))
			err = im.channel(c)
		}
	}
	return im.Counts, err
}

func (im *importer) meet(users []user) {
	people := im.store.Rules().People()
	for _, u := range users {
		im.People[u.ID] = im.stranger(u.Profile.DisplayName, u.Name, u.Profile.RealName, u.ID)
		if i := slices.IndexFunc(people, func(p rules.Person) bool { return p.Login != "" && strings.EqualFold(p.Login, u.Profile.Email) }); i >= 0 {
			im.People[u.ID], im.members[u.ID] = people[i].Handle, people[i].ID
		}
	}
}

// stranger is the first usable of some names, told apart from any member's handle.
func (im *importer) stranger(names ...string) (name string) {
	for _, n := range names {
		name = cmp.Or(name, room.Slug(n))
	}
	if _, taken := im.store.Rules().PersonNamed(name); taken && name != "" {
		return fmt.Sprintf("%.26s-slack", name)
	}
	return name
}

// spaceName fits a channel's name, which may be longer, without making two alike.
func spaceName(channel string) string {
	name := room.Slug(channel)
	if utf8.RuneCountInString(channel) > room.MaxName {
		return fmt.Sprintf("%.27s-%.4s", name, room.ID(room.Hash("channel", []byte(channel))).String())
	}
	return cmp.Or(name, "slack")
}

func (im *importer) channelList() (all []channel, err error) {
	for _, list := range []string{"channels.json", "groups.json", "mpims.json", "dms.json"} {
		channels, err := readList[channel](im.export, list)
		if err != nil {
			return nil, err
		}
		for _, c := range channels {
			c.Private, c.direct = c.Private || list != "channels.json", list == "mpims.json" || list == "dms.json"
			name := c.Name
			if c.direct {
				name = "dm"
				for _, id := range c.Members {
					name += "-" + cmp.Or(im.People[id], id)
				}
			}
			c.ID = cmp.Or(c.ID, c.Name)
			im.Channels[c.ID], all = spaceName(name), append(all, c)
		}
	}
	return all, nil
}

// destinations holds the private space that each private channel went to.
const destinations store.Table[room.SpaceID] = "slack.spaces"

// spaceFor returns the space for a channel. An open one joins the open space of
// its name. A private one goes only where nobody else is.
func (im *importer) spaceFor(tx *store.Tx, c channel) (room.SpaceID, error) {
	me := tx.Me().ID
	if id, _ := destinations.Get(tx, []byte(c.ID)); !id.IsZero() && !tx.Rules().Space(id).Closed && tx.Rules().MayRead(me, room.TalkIn(id)) {
		return id, nil
	}
	name, mark := im.Channels[c.ID], "Imported from Slack, "+c.ID
	for _, s := range tx.Rules().SpacesOf(me) {
		if c.Private && s.Private && s.Topic == mark && s.Creator == me || !c.Private && !s.Private && room.SameName(name, s.Name) {
			return s.ID, nil
		}
	}
	first, err := tx.Write(tx.Rules().CreateSpace(me, rules.NewSpace{Name: name, Private: c.Private}))
	if err != nil {
		return room.SpaceID{}, err
	}
	im.Spaces++
	destinations.Put(tx, []byte(c.ID), first.Stream.Space)
	if purpose := im.Convert(c.Purpose.Value); purpose != "" && len(purpose) <= rules.MaxTopic {
		_, err = tx.Write(rules.Purposed.Draft(tx.Rules().On(first.Stream), rules.Purpose{Text: purpose}))
	}
	if c.Private && err == nil {
		_, err = tx.Write(rules.TopicSet.Draft(tx.Rules().On(first.Stream), rules.Topic{Text: mark}))
	}
	return first.Stream.Space, err
}

func (im *importer) channel(c channel) error {
	broken := len(im.Broken)
	messages, err := im.days(cmp.Or(c.Name, c.ID))
	if c.gaps = len(im.Broken) > broken; len(messages) == 0 && err == nil {
		im.Skipped["channels with no messages"]++
	}
	for part := range slices.Chunk(messages, batch) {
		if err = cmp.Or(err, im.ctx.Err()); err == nil {
			err = im.store.Update(func(tx *store.Tx) error {
				space, refused := im.spaceFor(tx, c)
				for _, m := range part {
					if why := cmp.Or(refused, im.message(tx, c, space, m)); why != nil {
						reason, _, _ := strings.Cut(why.Error(), ";")
						im.Skipped[reason]++
					}
				}
				return nil
			})
		}
	}
	return err
}

// days returns a channel's messages as they last stood, oldest first.
func (im *importer) days(folder string) ([]message, error) {
	entries, _ := fs.ReadDir(im.export, folder)
	byTime := map[int64]message{}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, ".") || !strings.EqualFold(filepath.Ext(name), ".json") {
			continue
		}
		day, err := readList[message](im.export, folder+"/"+entry.Name())
		if errors.Is(err, errTooMuch) {
			return nil, err
		} else if err != nil {
			im.Broken = append(im.Broken, err.Error())
		}
		for _, m := range day {
			if m.Subtype == "message_changed" && m.Message != nil {
				m = *m.Message
				m.Edited = &struct{}{}
			}
			if at := micros(m.TS.String()); at == 0 {
				im.Skipped["no time"]++
			} else if byTime[at].Edited == nil || m.Edited != nil {
				byTime[at] = m
			}
		}
	}
	return slices.SortedFunc(maps.Values(byTime), func(a, b message) int { return cmp.Compare(micros(a.TS.String()), micros(b.TS.String())) }), nil
}

var housekeeping = regexp.MustCompile(`^(channel|group)_|^(bot_(add|remove|enable|disable)|(un)?pinned_item|reminder_add|message_deleted)$`)

func originOf(c channel, ts string) room.Origin {
	at := micros(ts)
	sum := room.Hash("slack", []byte(c.ID), fmt.Append(nil, at))
	return room.Origin{Key: [12]byte(sum[:]), Time: at}
}

// message imports one message, or says why it is skipped.
func (im *importer) message(tx *store.Tx, c channel, space room.SpaceID, m message) error {
	if space.IsZero() {
		return nil
	}
	h := room.Header{Stream: room.TalkIn(space), Origin: originOf(c, m.TS.String())}
	if _, there := talk.Imported(tx, space, h.Origin); there {
		im.Present++
		return nil
	}
	words := im.Convert(m.words())
	switch {
	case housekeeping.MatchString(m.Subtype):
		return errors.New("joins, leaves and other notices")
	case strings.TrimSpace(words) == "":
		return errors.New("empty")
	case len(words) > room.MaxText:
		return errors.New("longer than 64 KiB")
	}
	// A reply whose thread is not in the export stands by itself.
	if root := originOf(c, m.Thread); root != h.Origin {
		if h.Thread, _ = talk.Imported(tx, space, root); h.Thread.IsZero() && m.Thread != "" && c.gaps {
			return errors.New("replies whose thread may be in a file that was not read")
		}
	}
	source := &room.Source{Edited: m.Edited != nil, Person: im.members[m.User], Reactions: map[string][]string{}}
	source.Author = cmp.Or(im.People[m.User], im.stranger(m.Profile.DisplayName, m.Profile.RealName, m.Username, m.BotProfile.Name, m.User, text.When(m.BotID != "", "bot")))
	for _, r := range m.Reactions {
		name, _, _ := strings.Cut(r.Name, "::")
		emoji, err := text.Emoji(name)
		if err != nil {
			emoji = ":" + name + ":"
		}
		for _, id := range r.Users {
			source.Reactions[emoji] = append(source.Reactions[emoji], cmp.Or(im.People[id], id))
		}
	}
	if _, err := tx.Write(room.Said.Draft(h, room.Message{Text: words, Source: source})); err != nil {
		return err
	}
	if im.Messages++; !h.Thread.IsZero() {
		im.Replies++
	}
	if im.Reactions, im.Files = im.Reactions+len(m.Reactions), im.Files+len(m.Files); m.File != nil {
		im.Files++
	}
	return nil
}
