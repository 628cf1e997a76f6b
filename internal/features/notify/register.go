package notify

import (
	"context"

	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/presence"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Teams  serve.Teams
	Places caller.Places
	// Outlets, Push and Holds are the machine's, for all its teams.
	Outlets *Outlets
	Push    *Push
	Holds   *presence.Holds
	// CaughtUp reports whether no more of a stream is known to be on its way.
	CaughtUp func(room.Stream) bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.Pause, d.pause)
	serve.Do(r, api.Resume, d.resume)
	serve.Stream(r, api.Notify, d.level)
	serve.Do(r, api.Mute, d.mute)
	serve.Do(r, api.Unmute, d.unmute)
	serve.Do(r, api.Follow, d.follow)
	serve.Do(r, api.Unfollow, d.unfollow)
	serve.Stream(r, api.WatchAlerts, d.watchAlerts)

	inbox{store: d.Store, waiting: &r.Inbox}.register(r)
	registerMenus(r)
	r.QuickChecks.AddAt(90, "push", serve.Faults("reach", func(context.Context) []error { return []error{d.Push.Problem()} }))
	r.Trials.AddAt(10, "the notification", d.Outlets.trial())

	watcher := &Watcher{Store: d.Store, CaughtUp: d.CaughtUp, IsBusy: d.Holds.IsBusy, Cards: r.AllCards, Deliver: func(alert Alert) {
		d.Push.Offer(alert)
		d.Outlets.Deliver(alert)
	}}
	r.Workers.Add("notifications", watcher.Run)
}

func (d Deps) watchAlerts(req *serve.Request, _ api.None, give func(api.Alert)) error {
	alerts, stop := d.Outlets.Terminal(req.Remote)
	defer stop()
	return serve.Relay(req, alerts, func(alert Alert) { give(api.Alert{Title: alert.Title, Body: alert.Body}) })
}
