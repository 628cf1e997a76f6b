package webhooks

import (
	"errors"
	"io"
	"net/http"

	"teamroom/room"
	"teamroom/room/store"
)

const maxBody = 1 << 20

// refusal is an HTTP status, and Slack's word for it.
type refusal struct {
	status int
	word   string
}

func (r refusal) Error() string { return r.word }

var (
	errProhibited = refusal{http.StatusForbidden, "action_prohibited"}
	errNoSpace    = refusal{http.StatusNotFound, "channel_not_found"}
	errArchived   = refusal{http.StatusGone, "channel_is_archived"}
	errFlood      = refusal{http.StatusTooManyRequests, "rate_limited"}
	errNoHook     = refusal{http.StatusNotFound, "no_service"}
	errSecret     = refusal{http.StatusForbidden, "invalid_token"}
	errPayload    = refusal{http.StatusBadRequest, "invalid_payload"}
	errNoText     = refusal{http.StatusBadRequest, "no_text"}
	errTooLarge   = refusal{http.StatusRequestEntityTooLarge, "msg_too_long"}
	errInternal   = refusal{http.StatusInternalServerError, "rollup_error"}
)

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	err := s.post(r)
	if err == nil {
		_, _ = io.WriteString(w, "ok")
		return
	}
	refused, isKnown := errors.AsType[refusal](err)
	if !isKnown {
		refused = errInternal
	}
	if refused == errFlood {
		w.Header().Set("Retry-After", "60")
	}
	w.WriteHeader(refused.status)
	_, _ = io.WriteString(w, refused.word)
}

func (s *Server) post(r *http.Request) error {
	team, hook, err := s.findByID(r.PathValue("id"))
	if err != nil {
		return err
	}
	if !hook.hasSecret(r.PathValue("secret")) {
		return errSecret
	}
	text, err := textOf(r)
	if err != nil {
		return err
	}
	err = room.CheckText(text)
	switch {
	case errors.Is(err, room.ErrTooLong):
		return errTooLarge
	case errors.Is(err, room.ErrNotUTF8):
		return errPayload
	case err != nil:
		return errNoText
	}
	return team.post(hook, text)
}

// findByID looks in every team. A team that cannot be read may have the hook, so the sender is then told to try again.
func (s *Server) findByID(id string) (Team, Hook, error) {
	var failure error
	for _, team := range s.teams() {
		all, err := store.Read(team.Store, hooks.All)
		failure = errors.Join(failure, err)
		for _, hook := range all {
			if hook.ID == id {
				return team, hook, nil
			}
		}
	}
	if failure != nil {
		return Team{}, Hook{}, failure
	}
	return Team{}, Hook{}, errNoHook
}
