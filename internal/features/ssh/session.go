package ssh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	charmssh "charm.land/ssh"
	gossh "golang.org/x/crypto/ssh"

	"teamroom/internal/base/wake"
	"teamroom/sync/tailnet"
)

const (
	// A device that does not answer within keepAliveTime has gone. Its screen would otherwise go on marking things read.
	keepAliveTime = 10 * time.Second
	// noticeTime is how long a device that is shut out has to read why.
	noticeTime = time.Second
	// maxSide bounds a screen, in cells.
	maxSide = 1000
)

type visitorKey struct{}

// admit lets only the owner's other devices get as far as a handshake.
func (s *Server) admit(ctx charmssh.Context, conn net.Conn) net.Conn {
	asking, cancel := context.WithTimeout(ctx, handshakeTime)
	defer cancel()
	visitor, err := s.config.Tailnet.Visitor(asking, conn.RemoteAddr().String())
	self := s.config.Self()
	// Any user of this machine can connect as the machine itself.
	if err != nil || visitor.Login != self.Login || self.Is(visitor) {
		return nil
	}
	ctx.SetValue(visitorKey{}, visitor)
	return conn
}

func (s *Server) handleSession(session charmssh.Session) {
	s.sessions.Add(1)
	defer s.sessions.Done()
	if err := s.runSession(session); err != nil {
		// A device that has gone needs neither of these.
		_, _ = fmt.Fprintf(charmssh.NewPtyWriter(session.Stderr()), "teamroom: %v.\n", err)
		_ = session.Exit(1)
	}
}

func (s *Server) runSession(session charmssh.Session) error {
	visitor, _ := session.Context().Value(visitorKey{}).(tailnet.Visitor)
	pty, windows, isTerminal := session.Pty()
	switch {
	case session.RawCommand() != "":
		return errors.New("this port runs no command; connect without one")
	case !s.pairing.isPaired(visitor):
		return fmt.Errorf("this device is not paired. Its code is\n\n    %s\n\n"+
			"At the machine, answer the card that has this code, or run `teamroom ssh approve` with it. Then connect again",
			s.pairing.codeFor(visitor))
	case !isTerminal:
		return errors.New("the room needs a terminal; connect with ssh -t")
	}

	ctx, end := context.WithCancelCause(session.Context())
	defer end(nil)
	conn, _ := session.Context().Value(charmssh.ContextKeyConn).(*gossh.ServerConn)
	go func() {
		if s.pairing.awaitUnpaired(ctx, visitor) == nil {
			end(errors.New("this device is no longer let in"))
			time.AfterFunc(noticeTime, func() { _ = conn.Close() })
		}
	}()
	go keepAlive(ctx, conn)
	sizes := make(chan [2]int)
	go func() {
		defer end(nil)
		relaySizes(ctx, windows, sizes)
	}()

	env := append(session.Environ(), "TERM="+pty.Term, "SSH_CONNECTION="+visitor.Name)
	err := s.config.RunTUI(ctx, Terminal{ReadWriter: session, Env: env, Sizes: sizes})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// keepAlive closes a connection whose device has stopped answering.
func keepAlive(ctx context.Context, conn *gossh.ServerConn) {
	const wantReply = true
	for wake.Sleep(ctx, keepAliveTime) {
		gone := time.AfterFunc(keepAliveTime, func() { _ = conn.Close() })
		_, _, _ = conn.SendRequest("keepalive@openssh.com", wantReply, nil) // any answer will do
		gone.Stop()
	}
}

// relaySizes passes on each size of a window, and closes sizes when the session does.
func relaySizes(ctx context.Context, windows <-chan charmssh.Window, sizes chan<- [2]int) {
	defer close(sizes)
	for window := range windows {
		select {
		case sizes <- [2]int{min(window.Width, maxSide), min(window.Height, maxSide)}:
		case <-ctx.Done():
		}
	}
}
