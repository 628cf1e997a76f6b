package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/presence"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxInbox is the most items that are listed.
const maxInbox = 1000

func (s *Server) youCommands() {
	list(s, api.Inbox, func(c *call, _ api.None) ([]api.InboxItem, error) { return c.inbox(maxInbox) })
	do(s, api.SetStatus, setStatus)
	do(s, api.ClearStatus, func(c *call, _ api.None) error { return c.state(presence.Status{}, "Your status is cleared.") })
	do(s, api.GoAway, func(c *call, _ api.None) error {
		return c.everywhere(personal.Away, 1, "You show as away, until /back.")
	})
	do(s, api.Back, func(c *call, _ api.None) error { return c.everywhere(personal.Away, 0, "You are back.") })
	do(s, api.Pause, func(c *call, in api.ForInput) error {
		until, words, err := untilWhen(in.For, "/resume")
		if err != nil {
			return err
		}
		return c.everywhere(personal.Paused, until, "Notifications are held, and you show as busy, until "+words+".")
	})
	do(s, api.Resume, func(c *call, _ api.None) error {
		return c.everywhere(personal.Paused, 0, "Notifications are on again.")
	})
	stream(s, api.Notify, setLevel)
	do(s, api.Mute, func(c *call, in api.MuteInput) error { return mute(c, in, true) })
	do(s, api.Unmute, func(c *call, in api.MuteInput) error { return mute(c, in, false) })
	do(s, api.Follow, func(c *call, in api.ThreadInput) error { return follow(c, in, 1, "You follow the thread.") })
	do(s, api.Unfollow, func(c *call, in api.ThreadInput) error {
		return follow(c, in, -1, "You no longer follow the thread; a mention still reaches you.")
	})
	do(s, api.TellSelf, func(c *call, in api.TextInput) error {
		if err := room.CheckText(in.Text); err != nil {
			return err
		}
		return c.Tell(in.Text, c.Key)
	})
	list(s, api.Config, configure)
}

func (c *call) inbox(limit int) (items []api.InboxItem, err error) {
	waiting := c.Agents.Approvals.Waiting()
	for i, a := range approvalRows(c.Team, waiting) {
		items = append(items, api.InboxItem{
			Reason: "approval", ID: a.ID, Space: a.Space, Thread: a.Thread, Author: a.Agent, Text: a.Detail, Time: waiting[i].Since, Unread: true,
			Open: api.Do(api.CardCommand, a.ID),
		})
	}
	err = c.Store.View(func(tx *store.Tx) error {
		for _, item := range personal.Inbox(tx, limit) {
			if row, ok := inboxRow(tx, item); ok {
				items = append(items, row)
			}
		}
		return nil
	})
	return items, err
}

func inboxRow(tx *store.Tx, item personal.Item) (api.InboxItem, bool) {
	e := tx.At(item.Seq)
	row := api.InboxItem{Reason: string(item.Reason), Author: tx.Rules().Speaker(e.Header), Time: time.UnixMicro(item.Wall), Unread: item.Fresh(tx)}
	about := cmp.Or(e.Target, e.ID)
	if e.Kind == room.Said.Kind() {
		about = e.ID
	}
	m, found := talk.Get(tx, about)
	if row.Text = m.Text; found {
		row.ID, row.Space, row.Thread = m.ID.String(), spaceName(tx.Rules(), m.Stream.Space, tx.Me().ID), m.Thread
		row.Open = api.Go(api.Place(talk.WhereOf(m.Header)), m.ID)
	}
	if words, ok := personal.Reminded.Read(e.Event); ok {
		row.Author, row.Text, row.ID = "", cmp.Or(words, m.Text), cmp.Or(row.ID, e.ID.String())
		return row, true
	}
	if r, ok := room.Reacted.Read(e.Event); ok {
		row.Text = r.Emoji + " " + m.Text
		found = slices.ContainsFunc(m.Reactions, func(now talk.Reaction) bool { return now.Emoji == r.Emoji && slices.Contains(now.People, e.Person) })
	}
	return row, found && !m.Erased()
}

func (c *call) state(status presence.Status, told string) error {
	return c.change(func(tx *store.Tx) (string, error) {
		_, err := tx.Write(status.Draft().Keyed(c.Key))
		return told, err
	})
}

func setStatus(c *call, in api.TextInput) error {
	until, words, err := schedule.CutWhen(in.Text, time.Now(), true)
	status := presence.Status{Text: text.Line(text.Emojize(words))}
	told := "Your status is " + status.Text
	switch {
	case err == nil:
		status.Until, told = until.Unix(), told+", until "+schedule.Format(until, time.Now())
	case words != in.Text:
		return err
	default:
		told += ", until you clear it"
	}
	if utf8.RuneCountInString(status.Text) > presence.MaxStatus || status.Text == "" {
		return fmt.Errorf("a status has 1 to %d characters", presence.MaxStatus)
	}
	return c.state(status, told+".")
}

// everywhere sets a preference that is about you, and so holds in all your teams.
func (c *call) everywhere(pref personal.Pref, value int64, told string) (err error) {
	for _, t := range c.teams.All() {
		if t.Store.Rules().Outdated() == nil {
			err = errors.Join(err, t.Store.Update(func(tx *store.Tx) error { return pref.Set(tx, room.ID{}, value) }))
		}
	}
	if err == nil {
		c.hint("%s", told)
	}
	return err
}

// untilWhen reads the end of something, which with no time lasts until it is undone.
func untilWhen(typed, undo string) (until int64, words string, err error) {
	if typed = strings.TrimSpace(typed); typed == "" || strings.EqualFold(typed, "until undone") || strings.EqualFold(typed, "forever") {
		return personal.Forever, undo, nil
	}
	at, err := schedule.ParseWhen(typed, time.Now())
	return at.Unix(), schedule.Format(at, time.Now()), err
}

// levels names the levels of notification, by their numbers.
var levels = []string{personal.Mentions: "mentions", personal.All: "all", personal.Nothing: "nothing"}

func setLevel(c *call, in api.NotifyInput, give func(api.Setting)) error {
	levelOf := func(typed string) int {
		return slices.Index(levels, strings.NewReplacer("none", "nothing", "off", "nothing").Replace(strings.ToLower(typed)))
	}
	if levelOf(in.Level) < 0 && (levelOf(in.Name) >= 0 || strings.HasPrefix(in.Level, "#")) {
		in.Level, in.Name = in.Name, in.Level
	}
	level := levelOf(in.Level)
	if level < 0 && in.Level != "" {
		return api.UsageError("give all, mentions or nothing")
	}
	return c.amend(cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		if level < 0 {
			give(api.Setting{Value: levels[personal.Level.Get(tx, space.ID)%int64(len(levels))]})
			return "", nil
		}
		return "%s notifies you of " + []string{"what is for you", "every message", "nothing"}[level] + ".", personal.Level.Set(tx, space.ID, int64(level))
	})
}

func mute(c *call, in api.MuteInput, on bool) error {
	return c.change(func(tx *store.Tx) (string, error) {
		first, rest, _ := strings.Cut(in.Text, " ")
		space, spaceErr := spaceNamed(tx.Rules(), first)
		p, personErr := person(tx.Rules(), first)
		id, name, err := [32]byte(space.ID), label(tx, space.ID), spaceErr
		switch {
		case strings.HasPrefix(first, "@") || spaceErr != nil && personErr == nil && first != "":
			id, name, err = p.ID, p.Handle, personErr
		case spaceErr != nil && !strings.HasPrefix(first, "#"):
			space, err = c.space(tx, in.Space)
			id, name, rest = space.ID, label(tx, space.ID), in.Text
		}
		until, words, whenErr := untilWhen(rest, "/unmute")
		if whenErr != nil && rest == in.Text {
			whenErr = fmt.Errorf("%.40q is no space or person, and %w", first, whenErr)
		}
		if err = cmp.Or(err, whenErr); err != nil {
			return "", err
		}
		if !on {
			return name + " is no longer muted.", personal.Muted.Set(tx, id, 0)
		}
		return name + " is muted until " + words + ".", personal.Muted.Set(tx, id, until)
	})
}

func follow(c *call, in api.ThreadInput, value int64, told string) error {
	if in.ID == "" && c.Here.Thread.IsZero() {
		return api.UsageError("missing ID, of any message in the thread")
	}
	return c.change(func(tx *store.Tx) (string, error) {
		m, err := talk.Find(tx, cmp.Or(in.ID, c.Here.Thread.String()))
		if err != nil {
			return "", err
		}
		return told, personal.Follow.Set(tx, m.Root(), value)
	})
}

func configure(c *call, in api.ConfigInput) (rows []api.ConfigRow, err error) {
	files := c.teams.Settings
	switch files.Reload(); {
	case c.Served && in.Value != "" && settings.Runs(in.Name):
		return nil, errAtMachine
	case in.Clear:
		err = files.Set(in.Name)
	case in.Value != "":
		err = files.Set(in.Name, in.Value)
	}
	config := files.Config()
	all := config.Settings()
	if in.Name != "" {
		one, unknown := config.Setting(in.Name)
		all, err = []settings.Setting{one}, cmp.Or(err, unknown)
	}
	for _, s := range all {
		rows = append(rows, api.ConfigRow{Name: s.Name, Value: s.Value, Help: s.Help})
	}
	if in.Value == "" {
		err = cmp.Or(err, errors.Join(files.Problems()...))
	}
	return rows, err
}
