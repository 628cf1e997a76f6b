// Package delivery tells the owner of the messages that no other machine has: as one is sent, in `status`, and when a
// client ends. What a single message says of itself is in package rows.
package delivery

import (
	"context"
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// receiptTime is how long a connected machine is given to say that it has a message.
const receiptTime = time.Second

// Team is a team's store and its connections.
type Team struct {
	Store *store.Store
	Off   func() bool
	// Linked returns when this machine's own connection to another began, or zero if it has none.
	Linked func(room.DeviceID) time.Time
	// Online has the machines that are heard from, through others too.
	Online func() map[room.DeviceID]bool
	// CutOffFrom returns the handles of a stream's readers who are online, if nothing of it can get to them.
	CutOffFrom func(room.Stream) []string
}

// Deps is what the feature uses.
type Deps struct {
	Team    Team
	Teams   func() []Team
	Changed *wake.Signal
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.ListUndelivered, d.listUndelivered)
	r.AfterSend.Add("delivery", d.hintWait)
	r.Status.AddAt(50, "undelivered messages", d.fillReport)
}

func (d Deps) fillReport(_ *serve.Request, report *api.Report) error {
	var waiting []room.Stream
	err := d.Team.Store.View(func(tx *store.Tx) error {
		report.Undelivered = rows.Undelivered(tx)
		for _, space := range tx.Rules().Spaces() {
			if hasUndelivered(tx, room.TalkIn(space.ID)) {
				waiting = append(waiting, room.TalkIn(space.ID))
			}
		}
		return nil
	})
	if err != nil || !slices.ContainsFunc(report.Undelivered, api.Undelivered.NeedsThisMachine) {
		return err
	}
	var cutOff []string
	for _, stream := range waiting {
		cutOff = append(cutOff, d.Team.CutOffFrom(stream)...)
	}
	if len(cutOff) > 0 {
		slices.Sort(cutOff)
		report.Problems = append(report.Problems, explainCutOff(slices.Compact(cutOff)))
	}
	return nil
}

func (d Deps) listUndelivered(req *serve.Request, _ api.None) ([]api.Undelivered, error) {
	patience, cancel := context.WithTimeout(req.Context, receiptTime)
	defer cancel()
	teams := d.Teams()
	var all []api.Undelivered
	for _, team := range teams {
		if team.Off() {
			continue
		}
		err := d.Changed.Until(patience, func() (bool, error) { return store.Read(team.Store, team.expectsNoReceipt) })
		if err != nil && patience.Err() == nil {
			return nil, err
		}
		counts, err := store.Read(team.Store, rows.Undelivered)
		if err != nil {
			return nil, err
		}
		for _, count := range counts {
			if !count.NeedsThisMachine() && !count.FileWaits {
				continue
			}
			if len(teams) > 1 {
				count.Team = team.Store.Rules().Name
			}
			all = append(all, count)
		}
	}
	return all, nil
}

// expectsNoReceipt reports whether all that is undelivered is for machines that are not connected, and the mailbox has
// had its say.
func (t Team) expectsNoReceipt(tx *store.Tx) bool {
	for _, space := range tx.Rules().Spaces() {
		stream := room.TalkIn(space.ID)
		if hasUndelivered(tx, stream) && slices.ContainsFunc(rows.Recipients(tx, stream), t.isLinked) {
			return false
		}
	}
	if t.Linked(mailbox.Current(tx).Device).IsZero() {
		return true
	}
	mayYetBeMailed := func(count api.Undelivered) bool { return count.NeedsThisMachine() && !count.MailboxFull }
	return !slices.ContainsFunc(rows.Undelivered(tx), mayYetBeMailed)
}

func hasUndelivered(tx *store.Tx, stream room.Stream) bool {
	for range tx.Outbox(stream) {
		return true
	}
	return false
}

func (t Team) isLinked(device rules.Device) bool { return !t.Linked(device.ID).IsZero() }
