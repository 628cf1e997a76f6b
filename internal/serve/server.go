// Package serve answers the commands of package api. It knows no feature.
//
// Each open team has a Registry, to which the features add their handlers, sheets, cards, workers and so on. For each
// connection the Server reads one request, finds who sent it and which team it means, checks its rights, and calls the
// handler in that team's registry with a Request.
//
// It answers only a few commands itself: ping and shutdown, and the overview, sheets and completion, which it puts
// together from what the features have registered.
package serve

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/room/store"
)

const (
	// requestTimeout is how long a client has to send its request.
	requestTimeout = 10 * time.Second
	// stopTimeout is how long a stopping daemon waits for a client to read.
	stopTimeout = time.Second
	replyBuffer = 32 << 10
)

// Server answers clients. All its fields are set before its first use.
type Server struct {
	Teams Teams
	Build api.Build
	// Stop ends the daemon.
	Stop func()
	// FindTurn returns the turn that a process descends from or has the token of, or nil.
	FindTurn func(pid int, token string) Turn
	// TeamAt returns the team in which a space's folder holds a directory, or nil.
	TeamAt func(dir string) (*Team, error)
	// UserHome is what "~" stands for.
	UserHome string
	// Changed is fired at any change to a store or to live state.
	Changed *wake.Signal
	Log     *slog.Logger
}

// NewRegistry returns the registry for a team that is being opened, with the server's own commands.
func (s *Server) NewRegistry(st *store.Store) *Registry {
	r := &Registry{store: st}
	One(r, api.Ping, func(*Request, api.None) (api.Daemon, error) {
		return api.Daemon{PID: os.Getpid(), Version: s.Build.Version, Goroutines: runtime.NumGoroutine()}, nil
	})
	Do(r, api.Shutdown, func(*Request, api.None) error {
		s.Stop()
		return nil
	})
	Stream(r, api.WatchOverview, watchOverview)
	Stream(r, api.WatchSheet, watchSheet)
	List(r, api.Complete, func(req *Request, in api.CompleteInput) ([]string, error) {
		complete, known := r.Completers.Get(string(in.Of))
		if !known {
			return nil, nil
		}
		return complete(req, in.Typed)
	})
	return r
}

// Answer serves the one request of a connection, until life ends.
func (s *Server) Answer(life context.Context, conn net.Conn) {
	defer conn.Close()
	cancelDeadline := context.AfterFunc(life, func() { _ = conn.SetDeadline(time.Now().Add(stopTimeout)) })
	defer cancelDeadline()
	ctx, hangUp := context.WithCancel(life)
	defer hangUp()

	// The first word of progress waits half of the usual gap, so that a quick job gives none.
	req := &Request{Context: ctx, server: s, out: bufio.NewWriterSize(conn, replyBuffer), lastProgress: time.Now().Add(-progressGap / 2)}
	tooSlow := time.AfterFunc(requestTimeout, func() { _ = conn.Close() })
	err := json.NewDecoder(io.LimitReader(conn, api.MaxRequest)).Decode(&req.Request)
	if !tooSlow.Stop() || err != nil {
		return
	}
	go func() {
		// A client sends nothing more, so this read ends only when it hangs up.
		_, _ = io.Copy(io.Discard, conn)
		hangUp()
	}()

	req.reply(s.dispatch(life, req, conn))
	_ = req.Flush() // a client that has gone needs no answer
}

// Client returns a client of the owner's within the daemon. Its requests end with life.
func (s *Server) Client(life context.Context) api.Client {
	dial := func(context.Context, bool) (net.Conn, error) {
		near, far := net.Pipe()
		go s.Answer(life, far)
		return near, life.Err()
	}
	return api.Client{Caller: api.Caller{Dir: s.UserHome}, Dial: dial}
}
