package composer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/status"
)

// draftStore keeps the draft of every conversation, in memory and with the daemon.
type draftStore struct {
	link   *link.Link
	notice *status.Notice
	// saved is each conversation's draft as it was last saved.
	saved map[api.Place]api.Draft
}

// save keeps a draft, if it has changed.
func (s *draftStore) save(draft api.Draft) {
	saved := s.saved[draft.Place]
	if saved.Text == draft.Text && slices.Equal(saved.Files, draft.Files) {
		return
	}
	draft.Files = slices.Clone(draft.Files)
	s.saved[draft.Place] = draft
	if mayHoldSecret(draft.Text) {
		draft.Text = ""
	}
	s.store(draft)
}

// mayHoldSecret reports whether a text could be a command with an invite code or a setting's key.
// It goes by the letters and not by a definition, so that a command that is mistyped stays off the disk too.
func mayHoldSecret(text string) bool {
	return strings.HasPrefix(text, "/config") || strings.HasPrefix(text, "/") && strings.Contains(text, "join ")
}

// store gives the daemon a draft to keep.
func (s *draftStore) store(draft api.Draft) {
	client := s.link.Client()
	client.NoStart = draft.Open
	s.link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.KeepDraft.Call(ctx, client, draft)
		// The field still has the draft, so only a daemon that hangs is reported: that holds up all that is queued.
		if errors.Is(err, api.ErrNoAnswer) {
			return func() { s.notice.Fail(err) }
		}
		return nil
	})
}
