package webhooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"time"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/wake"
	"teamroom/room/store"
	"teamroom/sync/tailnet"
)

const (
	// usualPort is not the peers', so that a tailnet's policy can open it alone. If another user of the machine has
	// it, one of the next sparePorts is taken, and kept.
	usualPort  = 47993
	sparePorts = 50

	requestTimeout = 15 * time.Second
	maxHeaderBytes = 16 << 10
	// retryEvery is how often a port that was taken is tried again.
	retryEvery = 5 * time.Second
)

// Config is what a Server needs of its machine.
type Config struct {
	// Data is the folder in which the port's number is kept.
	Data    string
	Tailnet *tailnet.Tailnet
	// Self returns this machine's place on the tailnet, and Changed is fired when that may have changed.
	Self    func() tailnet.Self
	Changed *wake.Signal
	Teams   func() []Team
	Log     *slog.Logger
}

// Server takes the posts for all of a machine's teams.
type Server struct {
	teams   func() []Team
	self    func() tailnet.Self
	changed *wake.Signal
	log     *slog.Logger

	listener tailnet.Door
	// port is 0 while there is no hook.
	port *kept.File[uint16]
}

// NewServer returns a server, which listens once it runs.
func NewServer(config Config) *Server {
	s := &Server{
		teams:   config.Teams,
		self:    config.Self,
		changed: config.Changed,
		log:     config.Log,
		port:    kept.Open[uint16](filepath.Join(config.Data, "hooks.port")),
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /hooks/{id}/{secret}", s.answer)
	server := &http.Server{
		Handler:        routes,
		ReadTimeout:    requestTimeout,
		WriteTimeout:   2 * requestTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       log.New(io.Discard, "", 0),
	}
	server.SetKeepAlivesEnabled(false)
	s.listener = tailnet.Door{Net: config.Tailnet, Loopback: true, Serve: func(listener net.Listener) { _ = server.Serve(listener) }}
	return s
}

// Run keeps the port open while there is a hook, until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	if err := s.openIfNeeded(); err != nil {
		s.log.Warn("the webhooks do not listen", "why", err)
	}
	s.changed.Repeat(ctx, retryEvery, func() {
		_ = s.listen() // `status` tells of a failure
	})
	return s.listener.Keep(tailnet.Self{}, 0)
}

// listen has the kept port open at this machine's present address, and says why it cannot.
func (s *Server) listen() error { return s.listener.Keep(s.self(), s.port.Get()) }

// open finds a port and keeps its number, unless there is one already.
func (s *Server) open() error {
	err := s.port.Edit(func(port *uint16) (err error) {
		for try := uint16(usualPort); *port == 0 && try < usualPort+sparePorts; try++ {
			err = s.listener.Keep(s.self(), try)
			if err == nil {
				*port = try
			}
		}
		return err
	})
	return errors.Join(err, s.listen())
}

func (s *Server) close() error {
	err := s.port.Edit(func(port *uint16) error {
		*port = 0
		return nil
	})
	return errors.Join(err, s.listen())
}

// openOrClose has the port open if any team has a hook, and else closed.
func (s *Server) openOrClose() error {
	needed, err := s.isNeeded()
	switch {
	case err != nil:
		return err
	case needed:
		return s.open()
	}
	return s.close()
}

// openIfNeeded opens the port if any team has a hook. A backup has the hooks, but not their port.
func (s *Server) openIfNeeded() error {
	needed, err := s.isNeeded()
	if err != nil || !needed {
		return err
	}
	return s.open()
}

func (s *Server) isNeeded() (bool, error) {
	for _, team := range s.teams() {
		all, err := store.Read(team.Store, hooks.All)
		if err != nil || len(all) > 0 {
			return len(all) > 0, err
		}
	}
	return false, nil
}

// urls returns a path's address on the tailnet and on loopback. With no tailnet both are the second.
func (s *Server) urls(path string) (url, local string) {
	local = fmt.Sprintf("http://127.0.0.1:%d%s", s.port.Get(), path)
	ip := s.self().Address.IP
	if !ip.IsValid() {
		return local, local
	}
	return "http://" + netip.AddrPortFrom(ip, s.port.Get()).String() + path, local
}
