// Package webhook takes posts from CI and scripts, in the forms and with the answers of Slack's incoming webhooks.
package webhook

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"time"

	"teamroom/internal/base/kept"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/sync/tailnet"
)

const (
	// usualPort is not the peers', so that a tailnet's policy can open it alone. If another
	// user of the machine has it, one of the next is taken, and kept.
	usualPort, sparePorts = 47993, 50
	maxBody               = 1 << 20
	requestTime           = 15 * time.Second
)

// Hook is a way to post in one space, under one name. It is kept on its owner's machine alone.
type Hook struct {
	ID, Name string
	Space    room.SpaceID
	// Sum is the hash of its secret.
	Sum  [32]byte
	Made time.Time
	// Wakes says that an agent which it names is asked.
	Wakes bool
}

// Hooks holds a team's, by name.
var Hooks = store.NewTable[Hook]("hooks")

// Renew gives it a new secret, and returns the path that has it.
func (h *Hook) Renew(now time.Time) (path string) {
	secret := rand.Text()
	if h.Sum, h.Made = sha256.Sum256([]byte(secret)), now; h.ID == "" {
		h.ID = rand.Text()[:8]
	}
	return "/hooks/" + h.ID + "/" + secret
}

// Refusal is a status, and Slack's word for it.
type Refusal struct {
	Status int
	Word   string
}

func (r Refusal) Error() string { return r.Word }

// The refusals.
var (
	ErrProhibited = Refusal{http.StatusForbidden, "action_prohibited"}
	ErrNoSpace    = Refusal{http.StatusNotFound, "channel_not_found"}
	ErrArchived   = Refusal{http.StatusGone, "channel_is_archived"}
	ErrFlood      = Refusal{http.StatusTooManyRequests, "rate_limited"}

	errNoHook   = Refusal{http.StatusNotFound, "no_service"}
	errSecret   = Refusal{http.StatusForbidden, "invalid_token"}
	errPayload  = Refusal{http.StatusBadRequest, "invalid_payload"}
	errNoText   = Refusal{http.StatusBadRequest, "no_text"}
	errTooLarge = Refusal{http.StatusRequestEntityTooLarge, "msg_too_long"}
)

// Server is this machine's, for all its teams.
type Server struct {
	// Find returns the hook with an id, and how to post by it, or nil.
	Find func(id string) (Hook, func(text string) error, error)

	door tailnet.Door
	self func() tailnet.Self
	// port is 0 while there is no hook.
	port *kept.File[uint16]
}

// New returns one that keeps its port in a folder.
func New(data string, network *tailnet.Tailnet, self func() tailnet.Self) *Server {
	s, routes := &Server{self: self, port: kept.Open[uint16](filepath.Join(data, "hooks.port"))}, http.NewServeMux()
	routes.HandleFunc("POST /hooks/{id}/{secret}", s.answer)
	server := &http.Server{Handler: routes, ReadTimeout: requestTime, WriteTimeout: 2 * requestTime, MaxHeaderBytes: 16 << 10, ErrorLog: log.New(io.Discard, "", 0)}
	server.SetKeepAlivesEnabled(false)
	s.door = tailnet.Door{Net: network, Loopback: true, Serve: func(ln net.Listener) { _ = server.Serve(ln) }}
	return s
}

// Keep has the port open while there is a hook, and says why it cannot.
func (s *Server) Keep() error { return s.door.Keep(s.self(), s.port.Get()) }

// Close shuts the port.
func (s *Server) Close() { _ = s.door.Keep(tailnet.Self{}, 0) }

// Want opens the port for a first hook, or shuts it after the last.
func (s *Server) Want(open bool) error {
	return errors.Join(s.port.Edit(func(port *uint16) (err error) {
		for try := uint16(usualPort); open && *port == 0 && try < usualPort+sparePorts; try++ {
			if err = s.door.Keep(s.self(), try); err == nil {
				*port = try
			}
		}
		if !open {
			*port = 0
		}
		return err
	}), s.Keep())
}

// URLs returns a path's address on the tailnet, or with none on loopback, and that on loopback.
func (s *Server) URLs(path string) (url, local string) {
	local = fmt.Sprintf("http://127.0.0.1:%d%s", s.port.Get(), path)
	if ip := s.self().Address.IP; ip.IsValid() {
		return "http://" + netip.AddrPortFrom(ip, s.port.Get()).String() + path, local
	}
	return local, local
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	word := "ok"
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if err := s.post(r); err != nil {
		refusal, known := errors.AsType[Refusal](err)
		if !known {
			refusal = Refusal{http.StatusInternalServerError, "rollup_error"}
		} else if refusal == ErrFlood {
			w.Header().Set("Retry-After", "60")
		}
		w.WriteHeader(refusal.Status)
		word = refusal.Word
	}
	_, _ = io.WriteString(w, word)
}

func (s *Server) post(r *http.Request) error {
	hook, post, err := s.Find(r.PathValue("id"))
	if err != nil {
		return err
	}
	if sum := sha256.Sum256([]byte(r.PathValue("secret"))); post == nil {
		return errNoHook
	} else if subtle.ConstantTimeCompare(sum[:], hook.Sum[:]) != 1 {
		return errSecret
	}
	text, err := textOf(r)
	if err != nil {
		return err
	}
	switch err := room.CheckText(text); {
	case errors.Is(err, room.ErrTooLong):
		return errTooLarge
	case errors.Is(err, room.ErrNotUTF8):
		return errPayload
	case err != nil:
		return errNoText
	}
	return post(text)
}
