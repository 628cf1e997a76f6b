// Package mail has the commands that turn the team's mailbox on and off, and what tells people of it.
// The mail itself is carried by package sync/mailbox.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/mailbox"
)

// minQuota has room for some dozens of messages.
const minQuota = 100_000

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Identity mailbox.Identity
	Carrier  *mailbox.Carrier
	// Online returns the machines that can be reached.
	Online func() map[room.DeviceID]bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	switcher := switcher{store: d.Store, composer: r.Composer()}
	serve.One(r, api.ShowMailbox, func(*serve.Request, api.None) (api.Mailbox, error) { return d.describe() })
	serve.Do(r, api.MailboxOn, switcher.turnOn)
	serve.Do(r, api.MailboxOff, switcher.turnOff)

	r.Workers.Add("mailbox", d.Carrier.Run)
	r.OnlineWorkers.Add("key for mail", d.publishKey)

	r.Advice.AddAt(5, "mailbox", func(*serve.Request) serve.Adviser { return d.announce })
	r.Status.Add("mailbox", d.addToStatus)
	r.Checks.Add("mailbox", d.check)
}

// publishKey tells the team this machine's key, and again if it joins anew.
func (d Deps) publishKey(ctx context.Context) error {
	var checked *rules.State
	return d.Store.Changed().Until(ctx, func() (bool, error) {
		state := d.Store.Rules()
		if state == checked {
			return false, nil
		}
		checked = state
		return false, mailbox.PublishKey(d.Store, d.Identity)
	})
}

type switcher struct {
	store    *store.Store
	composer compose.Composer
}

func (s switcher) turnOn(req *serve.Request, in api.MailboxOnInput) error {
	if in.Me && in.Quota != "" {
		return errors.New("--quota is the team's and --me is your own choice; give one of them")
	}
	if in.Me {
		return s.optOut(req, false)
	}
	quota, err := readQuota(in.Quota)
	if err != nil {
		return err
	}
	return req.Change(s.store, func(tx *store.Tx) (string, error) {
		if !people.IsAdmin(tx) {
			return "", errors.New("only an admin's machine can be the mailbox; to use it again after opting out, add --me")
		}
		was := mailbox.Current(tx)
		quota := cmp.Or(quota, was.Quota, mailbox.DefaultQuota)
		isHere := was.Device == tx.Device()
		if isHere && quota == was.Quota {
			return "This machine is the mailbox already.", nil
		}
		if _, err := tx.Write(mailbox.TurnOn(quota).Keyed(req.Key)); err != nil {
			return "", err
		}
		if isHere {
			return "Each person may now have " + text.Size(quota) + " waiting.", nil
		}
		told, err := s.tellTeam(tx, turnedOn(tx))
		return "This machine is the team's mailbox, so keep it on. " + api.MailboxCarries + "\n" + api.MailboxSees + "\n" + told, err
	})
}

// readQuota returns zero if none was typed.
func readQuota(typed string) (int64, error) {
	if typed == "" {
		return 0, nil
	}
	quota, err := settings.ParseSize(typed)
	if err != nil || quota < minQuota {
		return 0, fmt.Errorf("--quota takes a size of at least %s, such as 500MB or 2GB, and not %.40q", text.Size(minQuota), typed)
	}
	return quota, nil
}

func turnedOn(tx *store.Tx) string {
	return "I made my machine " + machineName(tx, tx.Device()) + " the team's mailbox. " + api.MailboxCarries + " " + api.MailboxSees +
		" To keep your conversations out of it, run `teamroom mailbox off --me`."
}

func (s switcher) turnOff(req *serve.Request, in api.MailboxOffInput) error {
	if in.Me {
		return s.optOut(req, true)
	}
	return req.Change(s.store, func(tx *store.Tx) (string, error) {
		if !people.IsAdmin(tx) {
			return "", errors.New("only an admin can turn the team's mailbox off; to keep your own conversations out of it, add --me")
		}
		if !mailbox.Current(tx).IsOn() {
			return "The team has no mailbox.", nil
		}
		if _, err := tx.Write(mailbox.TurnOff().Keyed(req.Key)); err != nil {
			return "", err
		}
		told, err := s.tellTeam(tx, "I turned the team's mailbox off. A direct message now waits until both of you are online.")
		return "The mailbox is off, and deletes what it holds. Those messages are still on their writers' machines. " + told, err
	})
}

// tellTeam posts in the team's first open space, and returns a sentence that says so.
func (s switcher) tellTeam(tx *store.Tx, news string) (string, error) {
	for _, space := range tx.Rules().Spaces() {
		where := talk.Where{Space: space.ID}
		if space.Private || spaces.CheckMayWrite(tx, where) != nil {
			continue
		}
		_, err := s.composer.Send(tx, compose.Outgoing{Where: where, Message: room.Message{Text: news}, Generated: true})
		return "The team has been told in " + spaces.Label(tx, space.ID) + ".", err
	}
	return "There is no open space in which to tell the team; `teamroom status` tells them.", nil
}

func (s switcher) optOut(req *serve.Request, out bool) error {
	return req.Change(s.store, func(tx *store.Tx) (string, error) {
		if mailbox.HasOptedOut(tx, tx.Me().ID) != out {
			if _, err := tx.Write(mailbox.OptOut(out).Keyed(req.Key)); err != nil {
				return "", err
			}
		}
		switch {
		case out:
			return "No conversation that you are in goes through a mailbox. Its messages wait until their writer and you are online together.", nil
		case !mailbox.Current(tx).IsOn():
			return "Your conversations will use the team's mailbox, once it has one.", nil
		}
		return "Your conversations use the team's mailbox.", nil
	})
}
