package team

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/internal/features/advice"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
	"teamroom/sync/invite"
)

// A joiner waits this long for the team's rules, and then a little for its talk.
const rulesWait, talkWait = 30 * time.Second, time.Second

// Create makes another team of one, as the current one.
func (s *Set) Create(name string) (*Team, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if slices.ContainsFunc(s.All(), func(t *Team) bool { return room.SameName(name, t.Store.Rules().Name) }) {
		return nil, fmt.Errorf("you have a team called %s already; choose another name", name)
	}
	return s.found(s.Current().Store.Me().Handle, name)
}

// foundFirst makes the team of a machine that has never had one.
func (s *Set) foundFirst() error {
	t, err := s.found(s.guessHandle(s.life), "")
	if err != nil {
		return err
	}
	return t.Store.Update(advice.ExpectNewcomer)
}

func (s *Set) found(handle, name string) (*Team, error) {
	draft := s.data("founding.new")
	key, err := ensureKey(draft)
	if err != nil {
		return nil, err
	}
	first, err := rules.Found(key, rules.Founding{Name: cmp.Or(name, people.DefaultTeamName(handle)), Handle: handle}, time.Now())
	if err != nil {
		return nil, err
	}
	return s.create(draft, key, peers.Admission{Team: first.ID, Inviter: first.Device, Rules: []room.Sealed{first.Sealed}}, func(st *store.Store) error {
		return st.Update(func(tx *store.Tx) error {
			_, err := spaces.Create(tx, "", rules.NewSpace{Name: room.General})
			return err
		})
	})
}

// guessHandle takes a name from git, Tailscale or the system, in that order.
func (s *Set) guessHandle(ctx context.Context) string {
	first, _, _ := strings.Cut(s.Git.Setting(ctx, "user.name"), " ")
	login, _, _ := strings.Cut(s.Node.Look(ctx).Self.Login, "@")
	for _, name := range []string{first, login, s.Env.Get("USER")} {
		if handle, err := room.ParseHandle(room.Slug(strings.ToLower(name))); err == nil {
			return handle
		}
	}
	return "me"
}

// create fills a draft folder with a store, and only then makes it a team.
func (s *Set) create(draft string, key ed25519.PrivateKey, in peers.Admission, fill func(*store.Store) error) (*Team, error) {
	if err := os.RemoveAll(filepath.Join(draft, storeFile)); err != nil {
		return nil, err
	}
	st, err := store.Open(filepath.Join(draft, storeFile), s.storeOptions(key, in.Team, nil))
	if err != nil {
		return nil, err
	}
	if err = admit(st, in); err == nil && fill != nil {
		err = fill(st)
	}
	if err = errors.Join(err, st.Close()); err != nil {
		return nil, err
	}
	return s.install(draft, in.Team)
}

func admit(st *store.Store, in peers.Admission) error {
	_, err := st.Ingest(in.Inviter, in.Rules, nil)
	if err == nil && !st.Rules().Active(st.Device()) {
		return errors.New("the inviter sent rules that do not admit you; ask for a new invite")
	}
	return err
}

// Join enters the team that a code invites to. It returns once the team's rules
// have arrived. A team of one in which nothing was said is replaced.
func (s *Set) Join(ctx context.Context, code invite.Code) (*Team, error) {
	t, err := s.enter(ctx, code)
	if err != nil {
		return nil, err
	}
	if err := s.Turn(t, true); err != nil {
		return nil, err
	}
	if !s.await(ctx, rulesWait, func() bool { return t.Mesh.Settled(true) }) {
		return nil, errors.New("you have joined, but the inviter has gone out of reach; the room will fill once a member can be reached")
	}
	s.await(ctx, talkWait, func() bool { return t.Mesh.Settled(false) && len(t.Mesh.Online()) > 1 })
	return t, nil
}

func (s *Set) enter(ctx context.Context, code invite.Code) (*Team, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	// The key outlasts a failed try, which the inviter may have counted.
	draft := s.data(fmt.Sprintf("%.8x.new", code.Secret.ID()))
	key, err := ensureKey(draft)
	if err != nil {
		return nil, err
	}
	var t *Team
	admission, err := s.Node.Join(ctx, code, key, func(id room.ID) bool { return s.withID(id) != nil })
	if known, ok := errors.AsType[peers.KnownTeam](err); ok {
		t = s.withID(known.Team)
		err = errors.Join(os.RemoveAll(draft), s.reenter(ctx, code, t))
	} else if err == nil {
		t, err = s.create(draft, key, admission, nil)
	}
	if err != nil {
		return nil, err
	}
	return t, s.dropUnused(t)
}

// reenter comes back to a team with the key that it knows, and so as the same
// person with the same history.
func (s *Set) reenter(ctx context.Context, code invite.Code, t *Team) error {
	admission, err := s.Node.Join(ctx, code, t.key, func(room.ID) bool { return false })
	if err == nil {
		err = admit(t.Store, admission)
	}
	if err != nil {
		return err
	}
	return s.Use(t)
}

// dropUnused removes the teams of one in which nothing was said, but for some.
func (s *Set) dropUnused(kept ...*Team) (err error) {
	for _, t := range s.All() {
		// A team that cannot be read is kept.
		if len(kept) > 0 && !slices.Contains(kept, t) && store.ReadOr(t.Store, false, unused) {
			if t == s.Current() {
				err = errors.Join(err, s.Use(kept[0]))
			}
			err = errors.Join(err, s.remove(t))
		}
	}
	return err
}

func (s *Set) await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return s.Changed.Until(ctx, func() (bool, error) { return done(), nil }) == nil
}

// unused reports whether dropping a team would lose nothing that anyone wrote.
func unused(tx *store.Tx) bool {
	typed := slices.ContainsFunc(personal.Drafts(tx), func(d personal.Draft) bool { return !strings.HasPrefix(d.Text, "/") })
	return len(tx.Rules().Everyone()) == 1 && len(tx.Rules().Devices()) == 1 && !talk.Any(tx) && !peers.Expecting(tx) && !typed
}
