package handlers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func (s *Server) settingCommands() {
	stream(s, api.Purpose, func(c *call, in api.TextSetting, give func(api.Setting)) error {
		return c.describe(in, give, "purpose", func(s rules.Space) string { return s.Purpose }, func(tx *store.Tx, at room.Stream) error {
			return rule(c, tx, at, rules.Purposed, rules.Purpose{Text: in.Text})
		})
	})
	stream(s, api.Topic, func(c *call, in api.TextSetting, give func(api.Setting)) error {
		return c.describe(in, give, "topic", func(s rules.Space) string { return s.Topic }, func(tx *store.Tx, at room.Stream) error {
			return rule(c, tx, at, rules.TopicSet, rules.Topic{Text: in.Text})
		})
	})
	stream(s, api.Goal, spaceGoal)
	stream(s, api.Slow, slow)
	stream(s, api.Posting, posting)
	do(s, api.Archive, func(c *call, in api.SomeSpace) error { return archiveSpace(c, in, true) })
	do(s, api.Unarchive, func(c *call, in api.SomeSpace) error { return archiveSpace(c, in, false) })
	do(s, api.SpaceRename, renameSpace)
	do(s, api.SpaceClose, closeSpace)
}

// amend changes a space with f, which says what it did, with %s for the space.
func (c *call) amend(typed string, f func(*store.Tx, rules.Space) (string, error)) error {
	return c.change(func(tx *store.Tx) (string, error) {
		space, err := c.space(tx, typed)
		if err != nil {
			return "", err
		}
		was := label(tx, space.ID)
		told, err := f(tx, space)
		return strings.Replace(told, "%s", was, 1), err
	})
}

// show gives one setting of a space.
func (c *call) show(typed string, give func(api.Setting), value func(rules.Space) string) error {
	var space rules.Space
	err := c.Store.View(func(tx *store.Tx) (err error) {
		space, err = c.space(tx, typed)
		return err
	})
	if err == nil {
		give(api.Setting{Value: value(space)})
	}
	return err
}

func (c *call) describe(in api.TextSetting, give func(api.Setting), what string, value func(rules.Space) string, set func(*store.Tx, room.Stream) error) error {
	switch {
	case in.Clear && in.Text != "":
		return api.UsageError("give either a text or --clear")
	case !in.Clear && in.Text == "":
		return c.show(in.Space, give, value)
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		if in.Clear {
			return "Cleared the " + what + " of %s.", set(tx, room.RulesOf(space.ID))
		}
		return "Set the " + what + " of %s.", set(tx, room.RulesOf(space.ID))
	})
}

// lengthOrOff reads a length of time, which is zero for "off".
func lengthOrOff(typed string) (time.Duration, error) {
	if slices.Contains([]string{"off", "0", "0s", "none", "lift"}, strings.ToLower(typed)) {
		return 0, nil
	}
	return room.ParseDuration(typed)
}

func slowOf(s rules.Space) string {
	if s.Slow == 0 {
		return "off"
	}
	return room.Duration(s.Slow)
}

func slow(c *call, in api.SlowInput, give func(api.Setting)) error {
	if in.Gap == "" {
		return c.show(in.Space, give, slowOf)
	}
	gap, err := lengthOrOff(in.Gap)
	if err != nil {
		return err
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		told := "In %s, each person may now send a message every " + room.Duration(gap) + "."
		if gap == 0 {
			told = "Slow mode is off in %s."
		}
		return told, rule(c, tx, room.RulesOf(space.ID), rules.Slowed, rules.Slow{Gap: gap})
	})
}

func postingOf(s rules.Space) string {
	if s.AdminsPost {
		return "admins"
	}
	return "everyone"
}

func posting(c *call, in api.PostingInput, give func(api.Setting)) error {
	told := "Everyone may post in %s."
	who := strings.ToLower(in.Who)
	switch who {
	case "":
		return c.show(in.Space, give, postingOf)
	case "admins":
		told = "Only admins may post in %s. Everyone can reply in threads."
	case "everyone", "all":
	default:
		return api.UsageError("give admins or everyone")
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		return told, rule(c, tx, room.RulesOf(space.ID), rules.Posted, rules.Posting{Admins: who == "admins"})
	})
}

func archiveSpace(c *call, in api.SomeSpace, on bool) error {
	return c.amend(cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		told := "%s is open."
		if on {
			told = "%s is archived, and read-only. `teamroom unarchive " + space.Name + "` (/unarchive) undoes that."
		}
		if space.Archived == on && space.Direct == nil {
			return told, nil
		}
		return told, rule(c, tx, room.RulesOf(space.ID), rules.Archived, rules.Archiving{On: on})
	})
}

func renameSpace(c *call, in api.RenameInput) error {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return err
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		if other, taken := tx.Rules().SpaceNamed(name); taken && other.ID != space.ID {
			return "", fmt.Errorf("#%s exists already; choose another name", other.Name)
		}
		return "%s is now #" + name + ".", rule(c, tx, room.RulesOf(space.ID), rules.SpaceNamed, rules.SpaceName{Name: name})
	})
}

func closeSpace(c *call, in api.SomeSpace) error {
	return c.amend(cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		first := tx.Rules().Spaces()[0].ID == space.ID
		if err := rule(c, tx, room.RulesOf(space.ID), rules.Closed, rules.Closing{}); err != nil {
			return "", err
		}
		if first {
			return "", fmt.Errorf("#%s is the team's first space, where all begin, and cannot be closed; it can be archived", space.Name)
		}
		return "%s is closed.", c.confirm("Close #%s? Nobody will be able to read it again; `teamroom archive` keeps it readable.", space.Name)
	})
}
