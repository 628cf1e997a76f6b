package specialist

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const maxChanges = 10

const retroBrief = "Look back at your memory and your soul. Say what works and what does not, which exact changes to SOUL.md would help, and what you would ask. " +
	"No change is a fine result. A change's old is a text that SOUL.md has exactly once, or empty to add at its end. Answer with just this JSON: " +
	`{"works":["…"],"fails":["…"],"changes":[{"old":"…","new":"…","why":"one line"}],"questions":["…"]}`

// Change is one to a soul. With no Old, New goes at the end of the part Under, or else of all.
type Change struct {
	Old, New, Why string
	Under         string `json:"-" cbor:"Under"`
}

func (c Change) apply(name, soul string) (string, error) {
	title := regexp.MustCompile(`(?mi)^#+ *` + c.Under + ` *\n(?:[^#\n].*\n|\n)*`)
	switch n, whole := strings.Count(soul, c.Old), strings.TrimRight(soul, "\n")+"\n"; {
	case c.Old != "" && n != 1:
		return "", fmt.Errorf("SOUL.md has %.60q %d times, and not once", c.Old, n)
	case c.Old != "":
		soul = strings.Replace(soul, c.Old, c.New, 1)
	case c.Under == "":
		soul = whole + "\n" + c.New + "\n"
	case title.MatchString(whole):
		end := title.FindStringIndex(whole)[1]
		soul = strings.TrimRight(strings.TrimRight(whole[:end], "\n")+"\n"+c.New+"\n\n"+whole[end:], "\n") + "\n"
	default:
		soul = whole + "\n## " + c.Under + "\n\n" + c.New + "\n"
	}
	if _, err := Parse(name, soul); err != nil || len(soul) > maxSoul<<10 {
		return "", fmt.Errorf("it would leave SOUL.md too long, or unfit: %w", cmp.Or(err, errors.New("it may have 16 KiB")))
	}
	return soul, nil
}

type retro struct {
	Works, Fails, Questions []string
	Changes                 []Change
}

func (r retro) Validate() error {
	if r.Works == nil && r.Fails == nil && r.Changes == nil || len(r.Changes) > maxChanges {
		return fmt.Errorf("it must have works, fails and up to %d changes", maxChanges)
	}
	return nil
}

func (s *Staff) vetRetro(tx *store.Tx, t agents.Turn, answer string) error {
	r, err := text.ReadForm[retro](answer)
	seat, gone := s.In(tx, t.Ask.Stream.Space, t.Agent.Agent)
	for _, c := range r.Changes {
		if _, wrong := c.apply(seat.Name, seat.Text); gone == nil {
			err = cmp.Or(err, wrong)
		}
	}
	return err
}

func (s *Staff) takeRetro(tx *store.Tx, t agents.Turn, answer string) (said string, err error) {
	r, _ := text.ReadForm[retro](answer)
	var whys []string
	for i, c := range r.Changes {
		if c.Old != c.New && s.Propose(tx, t.Ask.Event, t.Agent.Agent, i, c) {
			whys = append(whys, cmp.Or(c.Why, c.New))
		}
	}
	for i, list := range [][]string{r.Works, r.Fails, whys, r.Questions} {
		if len(list) > 0 {
			said += "**" + []string{"What works", "What does not", "Changes to SOUL.md, for you to accept or reject", "Questions"}[i] + "**\n"
			for _, line := range list[:min(len(list), maxChanges)] {
				said += "- " + text.Clip(line, 400) + "\n"
			}
			said += "\n"
		}
	}
	if len(whys) == 0 {
		said += "I would change nothing in SOUL.md."
	}
	if s.IsPrivate(t.Ask.Stream.Space) {
		said = strings.TrimSpace(said) + "\n\nThis goes by my work in open spaces. A soul is told everywhere, so a retro reads nothing that was said in private."
	}
	return strings.TrimSpace(said), nil
}

// Proposal is a change that waits for the owner.
type Proposal struct {
	ID, Name string
	Folder   Folder
	talk.Where
	Change Change
	// Place orders them.
	Place room.Clock
}

var proposals = store.NewTable[Proposal]("specialists.proposals")

// Propose offers the owner a change, the nth that follows from an event. It reports whether this machine has that specialist.
func (s *Staff) Propose(tx *store.Tx, from room.Event, name string, n int, c Change) bool {
	seat, err := s.In(tx, from.Stream.Space, name)
	id := room.ID(room.Hash("proposal", from.ID[:], fmt.Append(nil, name, n))).Short()
	if err == nil {
		proposals.Put(tx, []byte(id), Proposal{id, name, seat.Folder, talk.Where{Space: from.Stream.Space, Thread: from.Root()}, c, from.Clock + room.Clock(n)})
	}
	return err == nil
}

// Proposals lists those that wait, oldest first.
func Proposals(tx *store.Tx) []Proposal {
	return slices.SortedFunc(slices.Values(proposals.All(tx)), func(a, b Proposal) int { return cmp.Compare(a.Place, b.Place) })
}

// Diff is the lines that it changes.
func (p Proposal) Diff() string {
	return soulFile + driver.Changed(strings.TrimPrefix(p.Change.Old+"\n", "\n"), strings.TrimPrefix(p.Change.New+"\n", "\n"))
}

// Dismiss takes the proposal whose id begins with prefix from those that wait, and returns it.
func Dismiss(tx *store.Tx, prefix string) (Proposal, error) {
	missing := fmt.Errorf("%.20q is not the id of one change that waits; `teamroom changes` lists them", prefix)
	proposal, err := room.FindByID(Proposals(tx), prefix, func(p Proposal) string { return p.ID }, missing)
	if err != nil {
		return Proposal{}, err
	}
	proposals.Delete(tx, []byte(proposal.ID))
	return proposal, nil
}

// Accept is Dismiss, and makes the proposal's change to its soul.
func (s *Staff) Accept(tx *store.Tx, prefix string) (Proposal, error) {
	proposal, err := Dismiss(tx, prefix)
	if err != nil {
		return Proposal{}, err
	}
	tx.After(func() { s.Writing("you")() })
	return proposal, proposal.Folder.use(false, func(b book) error {
		return b.change(soulFile, func(soul string) (string, error) { return proposal.Change.apply(proposal.Name, soul) })
	})
}
