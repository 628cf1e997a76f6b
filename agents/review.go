package agents

import (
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
		findingsBriefing + " Change nothing."
}

// ReviewOf returns the task of judging the branch that a turn left.
func ReviewOf(work Turn, by room.Mention) Task {
	return Task{
		To: by, Job: ReviewJob, Title: "Review " + work.Branch.Name,
		Base: work.Branch.Base, Work: work.Branch.Commit, Bundles: []room.ID{work.Said},
	}
}

// AskForReview has an agent judge a branch in a message's thread, once for a key. It returns the owner's request.
// bundles is the messages that carry the branch, of which the last has its diff.
func AskForReview(
	tx *store.Tx, key string, message room.Event, by room.Mention, branch room.Revision, bundles []room.ID,
) (room.Event, error) {
	if branch.Commit == branch.Base {
		return room.Event{}, ErrNoChange
	}
	if err := roster.MayAsk(tx, message.Stream.Space, by); err != nil {
		return room.Event{}, err
	}
	words := room.Message{Text: "Review this branch, @" + roster.NameOf(tx.Rules(), by) + "."}
	request, err := tx.Write(room.Said.Draft(room.Header{Stream: message.Stream, Thread: message.Root()}, words).Keyed(key))
	if err != nil {
		return request, err
	}
	task := Task{To: by, Job: ReviewJob, Title: "Review " + branch.Branch, Base: branch.Base, Work: branch.Commit, Bundles: bundles}
	_, err = Assign(tx, request, task, "review "+request.ID.String())
	return request, err
}
