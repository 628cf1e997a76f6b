package spaces

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func (d Deps) registerSettings(r *serve.Registry) {
	serve.Stream(r, api.Purpose, d.textHandler(purpose))
	serve.Stream(r, api.Topic, d.textHandler(topic))
	serve.Stream(r, api.Slow, d.slowMode)
	serve.Stream(r, api.Posting, d.posting)
	serve.Do(r, api.Archive, d.archive)
	serve.Do(r, api.Unarchive, d.unarchive)
	serve.Do(r, api.SpaceRename, d.rename)
	serve.Do(r, api.SpaceClose, d.close)
}

// show gives one setting of a space.
func (d Deps) show(req *serve.Request, name string, value func(rules.Space) string, give func(api.Setting)) error {
	space, err := d.Places.ReadSpace(req, d.Store, name)
	if err != nil {
		return err
	}
	give(api.Setting{Value: value(space)})
	return nil
}

// textSetting is a line of text that a space has.
type textSetting struct {
	name string
	get  func(rules.Space) string
	set  func(tx *store.Tx, key string, stream room.Stream, text string) error
}

var (
	purpose = textSetting{
		name: "purpose",
		get:  func(space rules.Space) string { return space.Purpose },
		set: func(tx *store.Tx, key string, stream room.Stream, text string) error {
			return store.WriteRule(tx, key, stream, rules.Purposed, rules.Purpose{Text: text})
		},
	}
	topic = textSetting{
		name: "topic",
		get:  func(space rules.Space) string { return space.Topic },
		set: func(tx *store.Tx, key string, stream room.Stream, text string) error {
			return store.WriteRule(tx, key, stream, rules.TopicSet, rules.Topic{Text: text})
		},
	}
)

// textHandler returns the handler that shows, sets or clears a text.
func (d Deps) textHandler(setting textSetting) func(*serve.Request, api.TextSetting, func(api.Setting)) error {
	return func(req *serve.Request, in api.TextSetting, give func(api.Setting)) error {
		if in.Clear && in.Text != "" {
			return api.UsageError("give either a text or --clear")
		}
		if !in.Clear && in.Text == "" {
			return d.show(req, in.Space, setting.get, give)
		}
		verb := "Set"
		if in.Clear {
			verb = "Cleared"
		}
		return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
			hint := fmt.Sprintf("%s the %s of %s.", verb, setting.name, spaces.Label(tx, space.ID))
			return hint, setting.set(tx, req.Key, room.RulesOf(space.ID), in.Text)
		})
	}
}

func (d Deps) slowMode(req *serve.Request, in api.SlowInput, give func(api.Setting)) error {
	if in.Gap == "" {
		return d.show(req, in.Space, rows.SlowMode, give)
	}
	gap, err := room.ParseDurationOrOff(in.Gap)
	if err != nil {
		return err
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		label := spaces.Label(tx, space.ID)
		hint := fmt.Sprintf("In %s, each person may now send a message every %s.", label, room.Duration(gap))
		if gap == 0 {
			hint = fmt.Sprintf("Slow mode is off in %s.", label)
		}
		return hint, store.WriteRule(tx, req.Key, room.RulesOf(space.ID), rules.Slowed, rules.Slow{Gap: gap})
	})
}

func (d Deps) posting(req *serve.Request, in api.PostingInput, give func(api.Setting)) error {
	var adminsOnly bool
	switch strings.ToLower(in.Who) {
	case "":
		return d.show(req, in.Space, rows.Posting, give)
	case "admins":
		adminsOnly = true
	case "everyone", "all":
	default:
		return api.UsageError("give admins or everyone")
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		label := spaces.Label(tx, space.ID)
		hint := fmt.Sprintf("Everyone may post in %s.", label)
		if adminsOnly {
			hint = fmt.Sprintf("Only admins may post in %s. Everyone can reply in threads.", label)
		}
		return hint, store.WriteRule(tx, req.Key, room.RulesOf(space.ID), rules.Posted, rules.Posting{Admins: adminsOnly})
	})
}

func (d Deps) archive(req *serve.Request, in api.SomeSpace) error {
	return d.Places.ChangeSpace(req, d.Store, cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		label := spaces.Label(tx, space.ID)
		hint := fmt.Sprintf("%s is archived, and read-only. `teamroom unarchive %s` (/unarchive) undoes that.", label, space.Name)
		return hint, spaces.SetArchived(tx, req.Key, space, true)
	})
}

func (d Deps) unarchive(req *serve.Request, in api.SomeSpace) error {
	return d.Places.ChangeSpace(req, d.Store, cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		hint := spaces.Label(tx, space.ID) + " is open."
		return hint, spaces.SetArchived(tx, req.Key, space, false)
	})
}

func (d Deps) rename(req *serve.Request, in api.RenameInput) error {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return err
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		hint := fmt.Sprintf("%s is now #%s.", spaces.Label(tx, space.ID), name)
		return hint, spaces.Rename(tx, req.Key, space.ID, name)
	})
}

func (d Deps) close(req *serve.Request, in api.SomeSpace) error {
	return d.Places.ChangeSpace(req, d.Store, cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		hint := spaces.Label(tx, space.ID) + " is closed."
		if err := spaces.Close(tx, req.Key, space); err != nil {
			return "", err
		}
		return hint, req.Confirmf("Close #%s? Nobody will be able to read it again; `teamroom archive` keeps it readable.", space.Name)
	})
}
