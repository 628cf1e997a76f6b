package decide

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	proposeJob, rankJob = "propose", "rank"
	maxProposal         = 8 << 10
)

// secret is a proposal that is sealed.
type secret struct {
	By    room.Mention
	Salt  []byte
	Words string
}

// secrets holds this machine's, by question.
var secrets = store.NewTable[secret]("decide.secrets")

func of(tx *store.Tx, t agents.Turn) Decision {
	h, _ := Sort.Fold(tx, t.Origin())
	return Fold(tx, h)
}

// write writes an event of an agent's, even where it is held back.
func write[Body any](tx *store.Tx, d Decision, by room.Mention, kind room.KindOf[Body], body Body) error {
	h := d.Header()
	h.Agent = by.Agent
	draft := kind.Draft(h, body).Keyed(d.Key(string(kind)))
	draft.Insist = true
	_, err := tx.Write(draft)
	return err
}

var proposing = agents.Job{
	Kind: driver.Review, Quiet: true,
	Brief: func(*store.Tx, agents.Turn) string {
		return "The team's agents decide this together. Write your own proposal, with its reasons, in under 200 words. The others will rank it."
	},
	Vet: func(_ *store.Tx, _ agents.Turn, answer string) error {
		if len(answer) > maxProposal {
			return errors.New("a proposal may have at most 8 KiB")
		}
		return nil
	},
	Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
		d, s := of(tx, t), secret{t.Agent, []byte(rand.Text()), answer}
		if _, again := secrets.Get(tx, d.Ask.ID[:]); again || d.Ask.ID.IsZero() || d.Over || d.Phase > Proposing {
			return "", nil
		}
		secrets.Put(tx, d.Ask.ID[:], s)
		return "", write(tx, d, t.Agent, sealed, seal(d.Ask.ID, s.By, s.Salt, s.Words))
	},
}

type ballot struct {
	Ranking []struct {
		Proposal int
		Why      string
	}
}

func (b ballot) Validate() error {
	for _, r := range b.Ranking {
		if strings.TrimSpace(r.Why) == "" {
			return errors.New("each proposal needs a line of why")
		}
	}
	if len(b.Ranking) == 0 {
		return errors.New("it has no ranking")
	}
	return nil
}

func (b ballot) order() (order []int) {
	for _, r := range b.Ranking {
		order = append(order, r.Proposal-1)
	}
	return order
}

var ranking = agents.Job{
	Kind: driver.AnswersOnly, Quiet: true,
	Ready: func(tx *store.Tx, t agents.Turn) bool { return of(tx, t).Phase >= Ranking },
	Brief: func(tx *store.Tx, t agents.Turn) string {
		d := of(tx, t)
		brief := "Rank the other agents' proposals, the best first. Answer with just this JSON, which must have each of them once: " +
			`{"ranking":[{"proposal":NUMBER,"why":"one line"}]}` + "\nThe proposals, quoted:"
		for _, i := range d.others(t.Agent) {
			brief += fmt.Sprintf("\nProposal %d: %q", i+1, d.Proposals[i].words(tx))
		}
		return brief
	},
	Vet: func(tx *store.Tx, t agents.Turn, answer string) error {
		b, err := text.ReadForm[ballot](answer)
		if err == nil && !slices.Equal(slices.Sorted(slices.Values(b.order())), of(tx, t).others(t.Agent)) {
			return errors.New("a ranking must have each of the others' proposals once, and no other")
		}
		return err
	},
	Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
		d, said := of(tx, t), "My ranking:"
		b, _ := text.ReadForm[ballot](answer)
		if !slices.Equal(slices.Sorted(slices.Values(b.order())), d.others(t.Agent)) {
			return "", nil // the question was deleted meanwhile
		}
		for place, r := range b.Ranking {
			said += fmt.Sprintf("\n%d. %s: %s", place+1, roster.NameOf(tx.Rules(), d.Proposals[r.Proposal-1].By), text.Clip(r.Why, 300))
		}
		return said, write(tx, d, t.Agent, ranked, b.order())
	},
}
