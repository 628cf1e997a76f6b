package agents

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/approval"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Answer gives the owner's verdict on the approval or the hand-off whose id begins with the verdict's, and returns the
// approval. A verdict on a whole task may name any message of that task's thread instead.
func (a *Agents) Answer(verdict approval.Verdict) (answered approval.Approval, wasHandOff bool, err error) {
	var approvalIDs []string
	for _, waiting := range a.Approvals.Waiting() {
		approvalIDs = append(approvalIDs, waiting.ID)
	}
	namesApproval := slices.ContainsFunc(approvalIDs, func(id string) bool { return room.IDBegins(id, verdict.ID) })
	if verdict.Reach == approval.ThisTask && !namesApproval {
		verdict.ID, err = a.taskInThread(verdict.ID)
		if err != nil {
			return answered, false, err
		}
		answered, err = a.Approvals.Answer(verdict)
		return answered, false, err
	}

	// Approvals and hand-offs are listed together, so the id must fit only one of either sort.
	ids := slices.Clone(approvalIDs)
	for _, handOff := range a.HandOffs() {
		ids = append(ids, handOff.ID.String())
	}
	id, err := room.FindByID(ids, verdict.ID, func(id string) string { return id }, approval.UnknownID(verdict.ID))
	if err != nil {
		return answered, false, err
	}
	if verdict.Reach != approval.ThisOnce || slices.Contains(approvalIDs, id) {
		answered, err = a.Approvals.Answer(verdict)
		return answered, false, err
	}
	answer := HandOffOnce
	if verdict.Denied {
		answer = HandOffNo
	}
	return answered, true, a.store.Update(func(tx *store.Tx) error { return AnswerHandOff(tx, id, answer) })
}

// taskInThread returns the id of an approval of the one task that waits in a message's thread.
func (a *Agents) taskInThread(messageID string) (string, error) {
	var message talk.Message
	err := a.store.View(func(tx *store.Tx) (err error) {
		message, err = talk.Find(tx, messageID)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("no approval with the id %.20q waits here, and %w", messageID, err)
	}
	waiting := slices.DeleteFunc(a.Approvals.Waiting(), func(step approval.Approval) bool { return step.Thread != message.Root() })
	if len(waiting) == 0 {
		return "", errors.New("no approval is waiting in that thread; `teamroom approvals` lists those that are")
	}
	if slices.ContainsFunc(waiting, func(step approval.Approval) bool { return step.Scope.ID != waiting[0].Scope.ID }) {
		return "", errors.New("several tasks are waiting in that thread; give the id of one from `teamroom approvals`")
	}
	// If none is contained, the first is refused with the reason.
	return waiting[max(0, slices.IndexFunc(waiting, approval.Approval.Contained))].ID, nil
}
