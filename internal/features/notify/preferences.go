package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// ending is when a pause or a mute ends, in Unix seconds and in words.
type ending struct {
	unix  int64
	words string
}

// parseEnding reads a time. With none, it lasts until a command undoes it.
func parseEnding(typed, undoCommand string) (ending, error) {
	typed = strings.TrimSpace(typed)
	switch strings.ToLower(typed) {
	case "", "until undone", "forever":
		return ending{personal.Forever, undoCommand}, nil
	}
	now := time.Now()
	end, err := schedule.ParseWhen(typed, now)
	if err != nil {
		return ending{}, err
	}
	return ending{end.Unix(), schedule.Format(end, now)}, nil
}

func (d Deps) pause(req *serve.Request, in api.ForInput) error {
	end, err := parseEnding(in.For, "/resume")
	if err != nil {
		return err
	}
	return d.pauseUntil(req, end.unix, "Notifications are held, and you show as busy, until "+end.words+".")
}

func (d Deps) resume(req *serve.Request, _ api.None) error {
	if err := d.Holds.Lift(time.Now()); err != nil {
		return err
	}
	return d.pauseUntil(req, 0, "Notifications are on again.")
}

// pauseUntil holds in all the owner's teams, as it is about them and not about a team.
func (d Deps) pauseUntil(req *serve.Request, end int64, hint string) error {
	err := serve.UpdateEach(d.Teams, func(tx *store.Tx) error { return personal.Paused.Set(tx, room.ID{}, end) })
	if err != nil {
		return err
	}
	req.Hint(hint)
	return nil
}

// level is how much of a space notifies the owner.
type level struct {
	name, notifiesOf string
}

// levels has each at the number that is stored for it.
var levels = []level{
	personal.Mentions: {"mentions", "what is for you"},
	personal.All:      {"all", "every message"},
	personal.Nothing:  {"nothing", "nothing"},
}

func levelOf(tx *store.Tx, space room.SpaceID) level {
	return levels[personal.Level.Get(tx, space)%int64(len(levels))]
}

func findLevel(typed string) (number int, found bool) {
	name := strings.ToLower(typed)
	if name == "none" || name == "off" {
		name = "nothing"
	}
	number = slices.IndexFunc(levels, func(l level) bool { return l.name == name })
	return number, number >= 0
}

// level shows or sets a space's level. The space and the level may come in either order.
func (d Deps) level(req *serve.Request, in api.NotifyInput, give func(api.Setting)) error {
	_, firstIsLevel := findLevel(in.Level)
	_, secondIsLevel := findLevel(in.Name)
	if !firstIsLevel && (secondIsLevel || strings.HasPrefix(in.Level, "#")) {
		in.Level, in.Name = in.Name, in.Level
	}
	number, found := findLevel(in.Level)
	if !found && in.Level != "" {
		return api.UsageError("give all, mentions or nothing")
	}
	return d.Places.ChangeSpace(req, d.Store, cmp.Or(in.Name, in.Space), func(tx *store.Tx, space rules.Space) (string, error) {
		if !found {
			give(api.Setting{Value: levelOf(tx, space.ID).name})
			return "", nil
		}
		hint := fmt.Sprintf("%s notifies you of %s.", spaces.Label(tx, space.ID), levels[number].notifiesOf)
		return hint, personal.Level.Set(tx, space.ID, int64(number))
	})
}

// muting is a space or a person, and until when it is to be muted.
type muting struct {
	id    [32]byte
	label string
	end   ending
}

// parseMuting reads "[#SPACE|@PERSON] [WHEN]". A first word with no mark is a space, else a person, else part of the time.
func (d Deps) parseMuting(req *serve.Request, tx *store.Tx, in api.MuteInput) (target muting, err error) {
	first, when, _ := strings.Cut(in.Text, " ")
	space, spaceErr := spaces.FindFor(tx.Rules(), tx.Me().ID, first)
	person, personErr := people.Find(tx.Rules(), first)
	switch {
	case strings.HasPrefix(first, "@") || spaceErr != nil && personErr == nil && first != "":
		target = muting{id: person.ID, label: person.Handle}
		err = personErr
	case strings.HasPrefix(first, "#") || spaceErr == nil:
		target = muting{id: space.ID, label: spaces.Label(tx, space.ID)}
		err = spaceErr
	default:
		space, err = d.Places.Space(req, tx, in.Space)
		target = muting{id: space.ID, label: spaces.Label(tx, space.ID)}
		when = in.Text
	}
	if err != nil {
		return target, err
	}
	target.end, err = parseEnding(when, "/unmute")
	if err != nil && when == in.Text {
		return target, fmt.Errorf("%.40q is no space or person, and %w", first, err)
	}
	return target, err
}

func (d Deps) mute(req *serve.Request, in api.MuteInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		target, err := d.parseMuting(req, tx, in)
		if err != nil {
			return "", err
		}
		return target.label + " is muted until " + target.end.words + ".", personal.Muted.Set(tx, target.id, target.end.unix)
	})
}

func (d Deps) unmute(req *serve.Request, in api.MuteInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		target, err := d.parseMuting(req, tx, in)
		if err != nil {
			return "", err
		}
		return target.label + " is no longer muted.", personal.Muted.Set(tx, target.id, 0)
	})
}

// The values of personal.Follow.
const (
	followed   = 1
	unfollowed = -1
)

func (d Deps) follow(req *serve.Request, in api.ThreadInput) error {
	return d.setFollowing(req, in.ID, followed, "You follow the thread.")
}

func (d Deps) unfollow(req *serve.Request, in api.ThreadInput) error {
	return d.setFollowing(req, in.ID, unfollowed, "You no longer follow the thread; a mention still reaches you.")
}

func (d Deps) setFollowing(req *serve.Request, id string, value int64, hint string) error {
	if id == "" && req.Here.Thread.IsZero() {
		return api.UsageError("missing ID, of any message in the thread")
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		message, err := talk.Find(tx, cmp.Or(id, req.Here.Thread.String()))
		if err != nil {
			return "", err
		}
		return hint, personal.Follow.Set(tx, message.Root(), value)
	})
}
