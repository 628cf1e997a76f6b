package handlers

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/team"
)

// Answer serves the one request of a connection, until life ends.
func (s *Server) Answer(life context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(life, func() { _ = conn.SetDeadline(time.Now().Add(lastWords)) })()
	ctx, hungUp := context.WithCancel(life)
	defer hungUp()
	c := &call{ctx: ctx, shown: time.Now().Add(-time.Second / 2), teams: s.teams, out: bufio.NewWriterSize(conn, 32<<10)}
	slow := time.AfterFunc(requestTime, func() { _ = conn.Close() })
	if err := json.NewDecoder(io.LimitReader(conn, api.MaxRequest)).Decode(&c.Request); !slow.Stop() || err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		hungUp()
	}()
	c.reply(s.dispatch(life, c, conn))
	_ = c.out.Flush()
}

// Client is the owner's, within the daemon. Its requests end with life.
func (s *Server) Client(life context.Context) api.Client {
	return api.Client{Caller: api.Caller{Dir: s.teams.Env.Get("HOME")}, Dial: func(context.Context, bool) (net.Conn, error) {
		near, far := net.Pipe()
		go s.Answer(life, far)
		return near, life.Err()
	}}
}

var errAtMachine = errors.New("that is done at the machine itself, and not over its SSH port")

// dispatch is the one place where rights are checked.
func (s *Server) dispatch(life context.Context, c *call, conn net.Conn) api.Reply {
	pid, err := os.Getpid(), error(nil)
	if socket, ok := conn.(*net.UnixConn); ok {
		pid, err = proc.Peer(socket)
	}
	c.pid, c.turn = pid, s.teams.Machine.TurnOf(pid, c.Turn)
	owner := err == nil && c.Turn == "" && c.turn == nil
	if life.Err() != nil {
		return api.Reply{End: api.Yielding}
	}
	if owner && c.Build.Newer(s.build) && c.Command != api.Shutdown.Name && c.Command != api.Ping.Name {
		if !s.busy() {
			s.stop()
			return api.Reply{End: api.Yielding}
		}
		c.hint("An older daemon (%s) stays while it is busy; the first command after that replaces it.", s.build.Version)
	}
	h, known := s.handlers[c.Command]
	switch {
	case !known:
		err = fmt.Errorf("the running daemon (%s) has no command %q; run `teamroom daemon stop` and try again", s.build.Version, c.Command)
	case !owner && (h.Right == api.Owner || h.Right == api.OwnAgents && (c.turn == nil || c.turn.Kind != driver.Yours && c.turn.Kind != driver.Lent)):
		err = errors.New("a process in an agent's turn may not do that; only the machine's owner may")
	case c.Served && h.AtMachine:
		err = errAtMachine
	default:
		err = s.runGuarded(h, c)
	}
	question, asks := errors.AsType[api.Question](err)
	switch _, misused := errors.AsType[api.UsageError](err); {
	case err == nil:
		return api.Reply{End: api.Done}
	case life.Err() != nil:
		return api.Reply{End: api.Stopping}
	case asks:
		return api.Reply{End: api.Asking, Error: question.Text, Question: question.ID}
	case misused:
		return api.Reply{End: api.Misused, Error: err.Error()}
	}
	return api.Reply{End: api.Refused, Error: err.Error(), Code: api.CodeOf(err)}
}

func (s *Server) busy() bool {
	return s.teams.Machine.Busy() || s.teams.Phone.Busy() || s.joins.Load() > 0 || slices.ContainsFunc(s.teams.All(), func(t *team.Team) bool { return t.Jobs.Busy() })
}

func (s *Server) run(h handler, c *call) (err error) {
	if c.turn != nil {
		c.Caller.Team, c.Here = c.turn.Team.String(), api.Place{}
		if !driver.Inside(c.turn.Tree, c.Dir) { // OpenCode is run beside it
			c.Dir = c.turn.Tree
		}
	} else if h.Right == api.OwnAgents && c.Caller.Team == "" {
		t, err := s.owning(c.Dir)
		if err != nil {
			return err
		}
		if t != nil {
			c.Caller.Team = t.ID().String()
		}
	}
	if c.Team, err = s.teams.Named(c.Caller.Team); err != nil {
		return err
	}
	if _, lost := s.teams.Broken(); lost != nil && c.Caller.Team == "" && !h.Always {
		return fmt.Errorf("%w; or pick another team with `teamroom team use`", lost)
	}
	if err := c.KeyDamage(); err != nil && !worksWithoutKey(h) {
		return err
	}
	c.warnIfRefilled(h)
	if h.Attends {
		s.teams.Activity.Touch()
	}
	if err := c.Store.Rules().Outdated(); err != nil && !h.Always {
		return err
	}
	mayPublish := !h.TakesKeys && (!h.Hidden || h.Tool != "")
	if mayPublish && !h.Reads && c.agent() != "" {
		if err := c.maskInput(); err != nil {
			return err
		}
	}
	if mayPublish && s.teams.HoldsKey(unescaped.Replace(string(c.Input))) {
		if err := c.confirm("That looks like it holds a key, which would be kept, and had by all who read there. An endpoint's key goes in with `teamroom endpoint key`. Send it?"); err != nil {
			return err
		}
	}
	return h.run(c)
}

var unescaped = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", `\"`, `"`, `\u003c`, " ", `\u003e`, " ", `\u0026`, " ")
