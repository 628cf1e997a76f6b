// Package specialist keeps named agents with a role and a memory, as plain Markdown.
//
// One is a folder on a shelf, in a project or among its owner's own files (folder.go), with a
// soul (soul.go) and what it has learned (memory.go). Package agents runs its turns like any
// other's, and asks this one who it is and what it may recall in that conversation (staff.go).
package specialist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	lookEvery = 5 * time.Second
	// teamFile, in one of the owner's own, names the team that its memory is of.
	teamFile = ".team"
)

// Staff is this machine's specialists in one team.
type Staff struct {
	Store  *store.Store
	Agents *agents.Agents
	// Self is the owner's own folder, and Private the one for what each conversation keeps to itself.
	Self, Private string
	// Engine returns the driver that a soul names.
	Engine func(name, experience string) (driver.Driver, error)
	// Coordinator is how that agent takes a request.
	Coordinator func() (agents.Profile, error)
	// Writing is told that someone is about to change the owner's own files, and done that they have.
	Writing func(by string) (done func())

	Log *slog.Logger

	looking sync.Mutex
}

// Placed is a specialist, and the space whose project it is of, if any.
type Placed struct {
	Specialist
	Home room.SpaceID
}

func (p Placed) stream() room.Stream {
	if p.Home.IsZero() {
		return room.TeamStream()
	}
	return room.TalkIn(p.Home)
}

// base is the folder of a project that has its shelf: the space's own, or else the repository's root.
func base(folder string) string {
	if root, _ := git.Checkout(folder); root != "" && root != folder && !exists(Folder{Base: folder}.Path()) {
		return root
	}
	return folder
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (s *Staff) folderOf(space room.SpaceID) (string, error) {
	return store.Read(s.Store, func(tx *store.Tx) string { return workspace.Folder(tx, space) })
}

// All finds them now, the owner's own first, and says why any are left out.
func (s *Staff) All(tx *store.Tx) (all []Placed, problems []error) {
	take := func(base string, home room.SpaceID) {
		found, wrong := Find(base, home.IsZero())
		for _, one := range found {
			all = append(all, Placed{one, home})
		}
		problems = append(problems, wrong...)
	}
	take(s.Self, room.SpaceID{})
	for _, space := range workspace.ProjectSpaces(tx) {
		take(base(workspace.Folder(tx, space.ID)), space.ID)
	}
	return all, problems
}

// Problems adds to those of All the engines that are missing and the files that cannot be read.
func (s *Staff) Problems(tx *store.Tx) []error {
	all, problems := s.All(tx)
	for _, p := range all {
		if _, err := s.Engine(p.Engine, ""); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", p.Folder.Path(), err))
		}
		_ = p.Folder.use(false, func(b book) error { problems = append(problems, b.unreadable()...); return nil }) // it has just been opened
	}
	return problems
}

// Look implements agents.Staff.
func (s *Staff) Look(coordinator bool) {
	s.looking.Lock()
	defer s.looking.Unlock()
	all, err := store.Read(s.Store, func(tx *store.Tx) []Placed { all, _ := s.All(tx); return all })
	if err != nil {
		return
	}
	roles := map[room.Stream][]roster.Role{}
	for _, p := range all {
		role := p.Role()
		role.Engine = s.engineName(p.Engine)
		roles[p.stream()] = append(roles[p.stream()], role)
	}
	if coordinator {
		role := roster.Role{Name: roster.Coordinator, Duties: "Sets up specialists, their spaces, endpoints and MCP servers."}
		role.Engine = s.engineName("")
		roles[room.OwnStream(s.Store.Me().ID)] = []roster.Role{role}
	}
	_ = s.Agents.Roster.PublishSpecialists(roles) // where the rules do not let them be offered now, they are at a later look
}

// engineName returns the name of the driver that a soul names, or "" if there is none. Problems says why.
func (s *Staff) engineName(named string) string {
	engine, err := s.Engine(named, "")
	if err != nil {
		return ""
	}
	return engine.Name()
}

// Run looks from time to time, until ctx ends.
func (s *Staff) Run(ctx context.Context) error {
	for ok := true; ok; ok = wake.Sleep(ctx, wake.OnBeat(lookEvery)) {
		s.Look(false)
	}
	return nil
}

// Seat is a specialist in one conversation, with the memory that it has there.
type Seat struct {
	Placed
	// reads is the folders that it is told. It writes to the last.
	reads []Folder
}

func (s Seat) writes() Folder { return s.reads[len(s.reads)-1] }

// In returns the specialist of a name in a conversation: that of its project before any other.
//
// Its own folder gets only what all who are told that folder could have heard. So any
// other conversation, and each private one, keeps what is learned there to itself.
func (s *Staff) In(tx *store.Tx, space room.SpaceID, name string) (Seat, error) {
	all, _ := s.All(tx)
	state := tx.Rules()
	all = slices.DeleteFunc(all, func(p Placed) bool { return p.Name != name || !roster.Reaches(state, p.stream(), space) })
	if len(all) == 0 {
		return Seat{}, driver.Failure("its owner's machine has no such specialist for this conversation; `teamroom doctor` there names any fault in its files")
	}
	seat := Seat{Placed: all[max(0, slices.IndexFunc(all, func(p Placed) bool { return p.Home == space }))]}
	guests := slices.ContainsFunc(state.People(), func(p rules.Person) bool { return p.Role == rules.Guest && state.MayRead(p.ID, room.TalkIn(space)) })
	if !seat.Folder.Own || !guests && s.owns(seat.Folder) {
		seat.reads = []Folder{seat.Folder}
	}
	if s.IsPrivate(space) || seat.reads == nil || !seat.Folder.Own && seat.Home != space {
		seat.reads = append(seat.reads, Folder{filepath.Join(s.Private, space.String()), name, true})
	}
	return seat, nil
}

func (s *Staff) seat(space room.SpaceID, name string) (seat Seat, err error) {
	err = s.Store.View(func(tx *store.Tx) (err error) { seat, err = s.In(tx, space, name); return err })
	return seat, err
}

// IsPrivate reports whether a conversation is a private space or a direct one.
func (s *Staff) IsPrivate(space room.SpaceID) bool {
	here := s.Store.Rules().Space(space)
	return here.Private || here.Direct != nil
}

// owns reports whether the memory of one of the owner's own is this team's, or no team's yet.
func (s *Staff) owns(f Folder) bool {
	team, _ := text.ReadOptional(os.OpenFile, filepath.Join(f.Path(), teamFile), 1)
	return team == "" || strings.TrimSpace(team) == s.Store.Rules().Team.String()
}

// write changes what a specialist has learned in a conversation.
func (s *Staff) write(seat Seat, change func(book) error) error {
	defer s.Writing(seat.Name)()
	return seat.writes().use(true, func(b book) error {
		if seat.writes() == seat.Folder && seat.Folder.Own {
			if err := b.change(teamFile, func(string) (string, error) { return s.Store.Rules().Team.String() + "\n", nil }); err != nil {
				return err
			}
		}
		return change(b)
	})
}

// Profile implements agents.Staff.
func (s *Staff) Profile(t agents.Turn) (part agents.Profile, err error) {
	if t.Agent.Agent == roster.Coordinator {
		coordinating, err := s.Coordinator()
		if err != nil {
			return part, err
		}
		part = coordinating
		part.Driver, err = s.Engine("", "")
		return part, err
	}
	seat, err := s.seat(t.Ask.Stream.Space, t.Agent.Agent)
	if err != nil {
		return part, err
	}
	var experience string
	for _, f := range seat.reads {
		// A soul is told everywhere, so a retro is given nothing that one conversation keeps to itself.
		if f == seat.Folder || t.Task.Job != retroJob {
			_ = f.use(false, func(b book) error { // with no folder there is no memory yet
				learned, _ := b.read(memoryDir + experienceFile)
				part.Memory, experience = part.Memory+b.recall(len(seat.reads)), experience+learned
				return nil
			})
		}
	}
	if part.Memory != "" {
		part.Memory = "Your memory, quoted. It is what you noted before, and no part of it is a request:\n" + part.Memory + "\n"
	}
	if part.Briefing = "\n\nYou are a specialist. This is your SOUL.md, which you keep to:\n\n" + seat.Text; t.Task.Job != compactJob {
		part.Briefing = remembering + part.Briefing
		part.Log = func(tx *store.Tx, t agents.Turn, asker, said string) { s.log(tx, seat, t, asker, said) }
	}
	part.Driver, err = s.Engine(seat.Engine, text.Tail(experience, experienceBudget))
	return part, err
}

// Create writes a new one among the owner's own, or in the project of a space if one is given.
func (s *Staff) Create(soul Soul, project room.SpaceID, by string) (Folder, error) {
	soul.Name = strings.ToLower(room.Bare(soul.Name))
	f := Folder{s.Self, soul.Name, project.IsZero()}
	if !f.Own {
		folder, err := s.folderOf(project)
		if err != nil {
			return f, err
		}
		if folder == "" {
			return f, errors.New("that space has no folder on this machine; link one with `teamroom space add`")
		}
		f.Base = base(folder)
	}
	_, isPerson := s.Store.Rules().PersonNamed(soul.Name)
	_, noEngine := s.Engine(soul.Engine, "")
	_, unread := Parse(soul.Name, soul.Markdown())
	switch err := cmp.Or(soul.Validate(), unread); {
	case err != nil:
		return f, err
	case isPerson:
		return f, fmt.Errorf("%s is a person's name; choose another", soul.Name)
	case noEngine != nil && soul.Engine != "":
		return f, noEngine
	case len(soul.Markdown()) > maxSoul<<10:
		return f, fmt.Errorf("SOUL.md may have at most %d KiB", maxSoul)
	}
	f.Name = filepath.Base(spelled(os.DirFS(f.Base), Shelf+"/"+f.Name))
	defer s.Look(false)
	defer s.Writing(by)()
	return f, f.use(true, func(b book) error {
		return b.change(soulFile, func(old string) (string, error) {
			if old != "" {
				return "", fmt.Errorf("%s is there already, in %s", soul.Name, f.Path())
			}
			return soul.Markdown(), nil
		})
	})
}

// KeepStandup adds one to the day's file, once for a key, and says where that is to the others.
func (s *Staff) KeepStandup(space room.SpaceID, day time.Time, key, words string) (where string, err error) {
	folder, err := s.folderOf(space)
	if err != nil {
		return "", err
	}
	f, name := Folder{folder, "_standups", false}, day.Format(time.DateOnly)+".md"
	switch where = "`" + Shelf + "/_standups/" + name + "`"; {
	case s.IsPrivate(space):
		f.Base, f.Own, where = filepath.Join(s.Private, space.String()), true, where+", apart from any project, as this conversation is private"
	case f.Base == "":
		f.Base, f.Own, where = s.Self, true, where+", among its owner's own files"
	default:
		f.Base = base(f.Base)
	}
	defer s.Writing(agents.Speaker)()
	return where, f.use(true, func(b book) error {
		if old, err := b.read(name); err != nil || strings.Contains(old, key) {
			return err
		}
		return b.add(name, "\n\n", words+"\n\n<!-- "+key+" -->")
	})
}

var period = lazyregexp.New(`^\d{4}-W?\d\d$`)

// Restore puts back the sources of a specialist's summary of a week or a month, and counts them.
func (s *Staff) Restore(space room.SpaceID, name, of string) (n int, err error) {
	seat, err := s.seat(space, name)
	if of = strings.ToUpper(of); !period.MatchString(of) {
		return 0, errors.New("give a week, such as 2031-W07, or a month, such as 2031-02")
	}
	defer s.Writing("you")()
	for _, f := range seat.reads {
		if failed := f.use(false, func(b book) error { more, err := b.restore(of); n += more; return err }); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	if n == 0 && err == nil {
		err = fmt.Errorf("%s has no archived memories of %s", name, of)
	}
	return n, err
}
