package team

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
	"teamroom/sync/invite"
)

// A joiner waits this long for the team's rules, and then a little for its talk.
const rulesWait, talkWait = 30 * time.Second, time.Second

// DefaultName is the name of a team that its founder has not named.
func DefaultName(handle string) string { return room.Slug(handle + "-team") }

// found makes a team of one.
func (s *Set) found(ctx context.Context) error {
	draft := s.data("founding.new")
	key, err := ensureKey(draft)
	if err != nil {
		return err
	}
	handle := s.guessHandle(ctx)
	first, err := rules.Found(key, rules.Founding{Name: DefaultName(handle), Handle: handle}, time.Now())
	if err != nil {
		return err
	}
	_, err = s.create(draft, key, peers.Admission{Team: first.ID, Rules: []room.Sealed{first.Sealed}}, func(st *store.Store) error {
		_, err := st.Write(st.Rules().CreateSpace(st.Me().ID, room.General))
		return err
	})
	return err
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
	st, err := s.openStore(draft, key, in.Team)
	if err != nil {
		return nil, err
	}
	if _, err = st.Ingest(room.PersonOf(st.Device()), in.Rules, nil); err == nil && st.Me().ID.IsZero() {
		err = errors.New("the inviter sent rules that do not admit you; ask for a new invite")
	}
	if err == nil && fill != nil {
		err = fill(st)
	}
	if err = errors.Join(err, st.Close()); err != nil {
		return nil, err
	}
	return s.install(draft, in.Team)
}

// Join enters the team that a code invites to. It returns once the team's rules
// have arrived. A team of one in which nothing was said is replaced.
func (s *Set) Join(ctx context.Context, code invite.Code) (*Team, error) {
	s.joining.Lock()
	defer s.joining.Unlock()
	// The key outlasts a failed try, which the inviter may have counted.
	draft := s.data(fmt.Sprintf("%.8x.new", code.Secret.ID()))
	key, err := ensureKey(draft)
	if err != nil {
		return nil, err
	}
	admission, err := s.Node.Join(ctx, code, key)
	if err != nil {
		return nil, err
	}
	t, err := s.create(draft, key, admission, nil)
	if err != nil {
		return nil, err
	}
	for _, other := range s.All() {
		if unused, _ := store.Read(other.Store, unused); unused && other != t {
			err = errors.Join(err, s.remove(other))
		}
	}
	if !s.await(ctx, rulesWait, func() bool { return t.Mesh.Settled(true) }) {
		return nil, errors.New("you have joined, but the inviter has gone out of reach; the room will fill once a member can be reached")
	}
	s.await(ctx, talkWait, func() bool { return t.Mesh.Settled(false) && len(t.Mesh.Online()) > 1 })
	return t, err
}

func (s *Set) await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return s.Changed.Until(ctx, func() (bool, error) { return done(), nil }) == nil
}

// unused reports whether dropping a team would lose nothing that anyone wrote.
func unused(tx *store.Tx) bool {
	typed := slices.ContainsFunc(personal.Drafts(tx), func(d personal.Draft) bool { return !strings.HasPrefix(d.Text, "/") })
	return len(tx.Rules().People()) == 1 && !talk.Any(tx) && !peers.Expecting(tx) && !typed
}
