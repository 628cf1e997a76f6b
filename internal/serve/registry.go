package serve

import (
	"context"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/named"
	"teamroom/internal/base/worker"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// Registry is all that the features add to one team. It is filled once, as the team opens, and a name that is used
// twice in one list panics then. Entries run by their order, and those with the same order as they were added.
//
// Handlers are added by One, List, Stream and Do, sheets by AddSheet and Menu, and followers by AddFollower.
type Registry struct {
	// Guards run before every handler, and may refuse the request or change its input.
	Guards named.List[func(*Request, api.Spec) error]
	// Completers list what an argument may be. Each is named for its api.Subject, and is given what has been typed.
	Completers named.List[func(req *Request, typed string) ([]string, error)]

	// Cards show in conversations. One that waits also makes a notification.
	Cards named.List[func() []room.Card]
	// Extras list what the owner has added to the TUI.
	Extras named.List[func() []Extra]
	// Overview holds the sections of what a TUI shows besides the messages.
	Overview named.List[OverviewSection]
	// Streamed lists the text of the overview that changes with the Streaming signal alone.
	Streamed named.List[func() []api.Streamed]
	// Advice is called once for each client that watches the overview. Its cards point to a next step, and can be hidden.
	Advice named.List[func(*Request) Adviser]
	// Status fills in `status`.
	Status named.List[func(*Request, *api.Report) error]
	// `status --short` is filled in by the Glance of the team that is meant, and the TeamGlance of every team.
	Glance, TeamGlance named.List[func(*api.Glance) error]
	// Inbox lists what waits for the owner and is no message.
	Inbox named.List[func() []api.InboxItem]
	// Checks are those of `doctor`. Those that are quick run after the others, and in `status` too.
	Checks, QuickChecks named.List[Check]
	// Trials are those of `doctor --try`. Each is named for what it tries.
	Trials named.List[Trial]

	// SendHooks run in the transaction that writes any message of the owner's, by the stages of package compose.
	SendHooks named.List[compose.Hook]
	// BeforeSend runs before a command sends a message, outside any transaction. AfterSend adds to what its caller is told.
	BeforeSend named.List[func(req *Request, message room.Message) error]
	AfterSend  named.List[func(req *Request, message room.Event, sent *api.Sent)]

	// Bots report whether something of the owner's that is no agent posts under a name.
	// Each is named for its kind as a sentence has it, such as "a hook".
	Bots named.List[func(tx *store.Tx, name string) bool]

	// Workers run while the team's store is open, and OnlineWorkers while the team is on. One that fails is started again.
	Workers, OnlineWorkers named.List[worker.Job]
	// Topics take what other machines send to this one directly, and must not block. Each is named for its sync.Topic.
	Topics named.List[func(from room.DeviceID, stream room.Stream, data []byte)]
	// Busy reports work that a newer daemon must wait for.
	Busy named.List[func() bool]

	// Grants are the tables whose rows give somebody access, by the table's name. A restore lists those that it brings back.
	Grants named.List[Grant]
	// AfterRestore brings what runs in line with the data that a backup has added.
	AfterRestore named.List[func() error]

	store     *store.Store
	followers named.List[store.Follower]
	handlers  named.List[handler]
	sheets    named.List[sheetSource]
	menus     map[api.SheetName]*named.List[SheetPart]
}

// Adviser returns its cards of advice for an overview, after each change.
type Adviser func(api.Overview) ([]room.Card, error)

// Check reports each thing that it finds, as it finds it.
type Check func(ctx context.Context, report func(api.Finding))

// Trial uses something of this machine's for real, and leaves it as it was. Its findings go into public bug reports:
// keys and the home folder are masked in them, but they must quote nothing that a person or a model has written.
type Trial struct {
	// Notice, if set, returns what the owner is told before it begins. That is empty if there is nothing to try.
	Notice func(context.Context) string
	// Limit is the time after which Run's context ends.
	Limit time.Duration
	Run   func(ctx context.Context, caller api.Caller, report func(api.Finding))
}

// Faults returns a check that reports each of some problems as a fault. A nil problem is none.
func Faults(check string, problems func(context.Context) []error) Check {
	return func(ctx context.Context, report func(api.Finding)) {
		for _, problem := range problems(ctx) {
			if problem != nil {
				report(api.Finding{Level: api.Fault, Check: check, Text: problem.Error()})
			}
		}
	}
}

// Grant describes a table whose rows give somebody access to this machine or its teams.
type Grant struct {
	// Name says what the rows are, and Review is the command that shows them, if there is one.
	Name, Review string
}

// AddFollower has a follower run while the team's store is open.
func (r *Registry) AddFollower(follower store.Follower) { r.addFollower(&r.Workers, follower) }

// AddOnlineFollower has a follower run while the team is on.
func (r *Registry) AddOnlineFollower(follower store.Follower) {
	r.addFollower(&r.OnlineWorkers, follower)
}

func (r *Registry) addFollower(workers *named.List[worker.Job], follower store.Follower) {
	r.followers.Add(follower.Name, follower)
	workers.Add("the follower "+follower.Name, func(ctx context.Context) error { return r.store.Follow(ctx, follower) })
}

// AllCards returns the cards of every feature.
func (r *Registry) AllCards() []room.Card {
	var all []room.Card
	for _, cards := range r.Cards.All() {
		all = append(all, cards()...)
	}
	return all
}

// FindBot returns the first kind of bot that has a name.
func (r *Registry) FindBot(tx *store.Tx, name string) (kind string, found bool) {
	for kind, has := range r.Bots.All() {
		if has(tx, name) {
			return kind, true
		}
	}
	return "", false
}

// Composer writes the owner's messages through the SendHooks.
func (r *Registry) Composer() compose.Composer { return compose.Composer{Hooks: &r.SendHooks} }
