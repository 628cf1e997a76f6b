package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// ErrAtMachine refuses, on the daemon's own SSH port, what could run a program.
var ErrAtMachine = errors.New("that command only works at the machine itself, not over teamroom's SSH port")

var errOwnerOnly = errors.New("a process in an agent's turn may not do that; only the machine's owner may")

// dispatch answers a request, and returns the reply that ends it.
func (s *Server) dispatch(life context.Context, req *Request, conn net.Conn) api.Reply {
	isOwner := s.identify(req, conn)
	if life.Err() != nil {
		return api.Reply{End: api.Yielding}
	}
	if isOwner && s.yieldsTo(req) {
		s.Stop()
		return api.Reply{End: api.Yielding}
	}

	spec, err := s.authorise(req, isOwner)
	if err == nil {
		err = s.runRecovering(req, spec)
	}
	if err == nil {
		return api.Reply{End: api.Done}
	}
	if life.Err() != nil {
		return api.Reply{End: api.Stopping}
	}
	return failure(err)
}

// failure is the reply that tells a client of an error.
func failure(err error) api.Reply {
	if question, asks := errors.AsType[api.Question](err); asks {
		return api.Reply{End: api.Asking, Error: question.Text, Question: question.ID, Choices: question.Choices}
	}
	if _, misused := errors.AsType[api.UsageError](err); misused {
		return api.Reply{End: api.Misused, Error: err.Error()}
	}
	return api.Reply{End: api.Refused, Error: err.Error(), Code: api.CodeOf(err)}
}

// identify finds the caller's process and its turn, and reports whether the caller is the machine's owner.
func (s *Server) identify(req *Request, conn net.Conn) (isOwner bool) {
	var err error
	req.PID = os.Getpid()
	if socket, isSocket := conn.(*net.UnixConn); isSocket {
		req.PID, err = proc.Peer(socket)
	}
	req.InTurn = s.FindTurn(req.PID, req.Turn)
	return err == nil && req.Turn == "" && req.InTurn == nil
}

// yieldsTo reports whether the daemon should leave for the caller's build, which it does if that is newer and it is idle.
func (s *Server) yieldsTo(req *Request) bool {
	if !req.Build.Newer(s.Build) || req.Command == api.Shutdown.Name || req.Command == api.Ping.Name {
		return false
	}
	for _, team := range s.Teams.All() {
		for _, busy := range team.Registry.Busy.All() {
			if busy() {
				req.Hintf("An older daemon (%s) stays while it is busy; the first command after that replaces it.", s.Build.Version)
				return false
			}
		}
	}
	return true
}

// authorise is the one place where a command's rights are checked.
func (s *Server) authorise(req *Request, isOwner bool) (api.Spec, error) {
	// Every team has the same commands.
	command, known := s.Teams.Current().Registry.handlers.Get(req.Command)
	if !known {
		return api.Spec{}, fmt.Errorf("the running daemon (%s) has no command %q; run `teamroom daemon stop` and try again",
			s.Build.Version, req.Command)
	}
	spec := command.spec
	hasTools := req.InTurn != nil && req.InTurn.HasTools()
	allowed := isOwner || spec.Right == api.Anyone || spec.Right == api.OwnAgents && hasTools
	if !allowed {
		return spec, errOwnerOnly
	}
	if req.Served && spec.AtMachine {
		return spec, ErrAtMachine
	}
	return spec, nil
}

// runRecovering is run, but a panic ends only the one request, and not every turn and call with it.
func (s *Server) runRecovering(req *Request, spec api.Spec) (err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		s.Log.Error("a command panicked", "command", spec.Name, "panic", value, "stack", string(debug.Stack()))
		err = fmt.Errorf("%w (%v); please report it, with the stack from daemon.log", store.ErrBug, value)
	}()
	err = s.run(req, spec)
	// A repair may close the store under a request that has just begun.
	if errors.Is(err, store.ErrClosed) && spec.Repeatable && !req.gaveRow {
		return s.run(req, spec)
	}
	return err
}

// run calls the guards and then the handler of the team that a request means.
func (s *Server) run(req *Request, spec api.Spec) (err error) {
	if err := s.Teams.AwaitRepair(req.Context); err != nil {
		return err
	}
	req.team, err = s.teamFor(req, spec)
	if err != nil {
		return err
	}
	if err := req.team.Store.Rules().Outdated(); err != nil && !spec.Always {
		return err
	}
	for _, guard := range req.team.Registry.Guards.All() {
		if err := guard(req, spec); err != nil {
			return err
		}
	}
	command, _ := req.team.Registry.handlers.Get(spec.Name)
	return command.run(req)
}

// teamFor finds the team that a request means. A turn is held to its own team and worktree, and an agent that was
// started by hand means the team of its folder.
func (s *Server) teamFor(req *Request, spec api.Spec) (*Team, error) {
	if req.InTurn != nil {
		req.Team = req.InTurn.TeamID().String()
		req.Here = api.Place{}
		req.Dir = req.InTurn.WorkingDir(req.Dir)
	} else if spec.Right == api.OwnAgents && req.Team == "" {
		owning, err := s.TeamAt(req.Dir)
		if err != nil {
			return nil, err
		}
		if owning != nil {
			req.Team = owning.ID().String()
		}
	}

	// Another team stands in for a current one that did not open, and must not be taken for it.
	_, currentErr := s.Teams.Broken()
	if currentErr != nil && req.Team == "" && !spec.Always {
		return nil, fmt.Errorf("%w; or pick another team with `teamroom team use`", currentErr)
	}
	return s.Teams.Named(req.Team)
}
