package work

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The machine that opens a pull request tells the room how it stands, and no other's word for that counts.

const (
	// proposed has the address of a branch's pull request, or none once that has ended without landing the work.
	proposed room.KindOf[proposal] = "branch.propose"
	checked  room.KindOf[Checks]   = "branch.checks"
)

// MaxReports is how many of a commit's failed checks get a comment.
const MaxReports = 5

type proposal struct {
	Address string `cbor:"2,keyasint"`
}

// Checks counts those of a pull request's newest commit.
type Checks struct {
	Passed  int `cbor:"1,keyasint,omitzero"`
	Failed  int `cbor:"2,keyasint,omitzero"`
	Running int `cbor:"3,keyasint,omitzero"`
	// Reports is the comments that tell of the failed ones. Such a comment is resolved once it is no longer listed.
	Reports []room.ID `cbor:"4,keyasint,omitempty"`
}

// Equal reports whether two say the same.
func (c Checks) Equal(other Checks) bool {
	return c.Passed == other.Passed && c.Failed == other.Failed && c.Running == other.Running && slices.Equal(c.Reports, other.Reports)
}

// RecordPullRequest tells the room that a thread's branch has a pull request, or with no address that it no longer has.
func RecordPullRequest(tx *store.Tx, thread talk.Where, address string) error {
	draft := proposed.Draft(markHeader(thread), proposal{Address: address})
	draft.Insist = true // it is done, whatever the space's rules
	_, err := tx.Write(draft)
	return err
}

// RecordChecks tells the room how the checks of a thread's pull request stand.
func RecordChecks(tx *store.Tx, thread talk.Where, checks Checks) error {
	draft := checked.Draft(markHeader(thread), checks)
	draft.Insist = true
	_, err := tx.Write(draft)
	return err
}

func (f *folder) addProposal(e room.Event) {
	opened, _ := proposed.Read(e)
	if opened.Address == "" && e.Device != f.piece.Opener.Device {
		return
	}
	f.piece.PullRequest = opened.Address
	f.piece.Opener = room.Mention{Person: e.Person, Device: e.Device}
	f.piece.Checks = Checks{}
	f.touch(e)
}

func (f *folder) addChecks(e room.Event) {
	checks, _ := checked.Read(e)
	if f.piece.PullRequest == "" || e.Device != f.piece.Opener.Device {
		return
	}
	checks.Reports = checks.Reports[:min(len(checks.Reports), MaxReports)]
	f.piece.Checks = checks
	for i, comment := range f.review.Comments {
		if slices.Contains(checks.Reports, comment.ID) {
			f.review.Comments[i].IsCheck = true
		}
	}
}

// Requester returns who asked for the undo or the update that a notice has. It is zero if nobody did, as for a hand-back.
func Requester(tx *store.Tx, notice room.Event) room.PersonID {
	// The answer to a request is written right after its notice.
	for _, e := range marksOf(tx, threadOf(notice)) {
		if e.Device != notice.Device || e.Clock <= notice.Clock {
			continue
		}
		if outcome, isAnswer := answered.Read(e); isAnswer && !outcome.Refused {
			request, _ := tx.Event(e.Target)
			return request.Person
		}
		break
	}
	return room.PersonID{}
}
