package agents

import (
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
)

// ReviewJob judges a branch.
const ReviewJob = "review"

var reviewJob = Job{Kind: driver.Review, Aimed: true, Brief: reviewBrief}

func reviewBrief(tx *store.Tx, t Turn) string {
	lead := "Another agent"
	if len(t.Task.Bundles) > 0 {
		work, _ := tx.Event(t.Task.Bundles[len(t.Task.Bundles)-1])
		if work.Stream == t.Ask.Stream {
			lead = tx.Rules().Speaker(work.Header)
		}
	}
	return lead + " leads, and has worked on this. Review its branch: begin with whether it is fit to land, " +
		"then name each fault with its file and line. Change nothing."
}

// ReviewOf returns the task of judging the branch that a turn left.
func ReviewOf(work Turn, by room.Mention) Task {
	return Task{
		To: by, Job: ReviewJob, Title: "Review " + work.Branch.Name,
		Base: work.Branch.Base, Work: work.Branch.Commit, Bundles: []room.ID{work.Said},
	}
}

// AskForReview has an agent judge the newest branch of a message's thread, once for a key. It returns the owner's request.
func AskForReview(tx *store.Tx, key string, message room.Event, by room.Mention) (room.Event, error) {
	words := room.Message{Text: "Review this branch, @" + roster.NameOf(tx.Rules(), by) + "."}
	request, err := tx.Write(room.Said.Draft(room.Header{Stream: message.Stream, Thread: message.Root()}, words).Keyed(key))
	if err != nil {
		return request, err
	}
	return request, assignReview(tx, request, by)
}

func assignReview(tx *store.Tx, request room.Event, by room.Mention) error {
	for _, t := range slices.Backward(Turns(tx, request)) {
		if t.Branch.Commit == t.Branch.Base {
			continue
		}
		if err := roster.MayAsk(tx, request.Stream.Space, by); err != nil {
			return err
		}
		_, err := Assign(tx, request, ReviewOf(t, by), "review "+request.ID.String())
		return err
	}
	return ErrNoChange
}
