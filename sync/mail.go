package sync

import (
	"context"
	"errors"
	"time"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/mailbox"
)

// Mail is what a mesh needs to use the team's mailbox, and to be it.
type Mail struct {
	Identity mailbox.Identity
	Carrier  *mailbox.Carrier
	Files    mailbox.Files
}

// mailFrame is what passes between the mailbox and another machine. That asks only once it has had news, so no request goes
// to a daemon that would not answer.
type mailFrame struct {
	// News says that the sender is the mailbox, and that it is worth asking.
	News    bool             `cbor:"1,keyasint,omitzero"`
	Request *mailbox.Request `cbor:"2,keyasint,omitempty"`
	Reply   *mailbox.Reply   `cbor:"3,keyasint,omitempty"`
}

// mailLane is a session's mail, with one request under way at a time in each direction.
type mailLane struct {
	session  *session
	news     chan struct{}
	requests chan mailbox.Request
	replies  chan mailbox.Reply
	// pace is used only by the one who asks.
	pace pace

	// These are guarded by the mesh's mu.
	collecting  bool // messages may be on their way from the mailbox
	uncollected mailbox.Sizes
	opened      int64 // the size of the file that somebody last waited for
}

func newMailLane(s *session) *mailLane {
	return &mailLane{
		session: s, news: make(chan struct{}, 1), requests: make(chan mailbox.Request, 1), replies: make(chan mailbox.Reply, 1),
	}
}

// take queues what a frame has, and reports whether the peer waited its turn.
func (lane *mailLane) take(f *mailFrame) bool {
	if f == nil {
		return true
	}
	if f.News {
		offer(lane.news, struct{}{})
	}
	return (f.Request == nil || offer(lane.requests, *f.Request)) && (f.Reply == nil || offer(lane.replies, *f.Reply))
}

// serve answers the peer, and gives it news, while this machine is the mailbox.
func (lane *mailLane) serve(ctx context.Context) error {
	carrier := lane.session.mesh.Mail.Carrier
	defer carrier.Disconnected(lane.session.peer.ID)
	var told mailbox.Edition
	for {
		changed := carrier.Changed.Next()
		edition := carrier.EditionFor(lane.session.peer.ID)
		if edition != told && edition != (mailbox.Edition{}) {
			if err := lane.session.conn.send(ctx, frame{Mail: &mailFrame{News: true}}); err != nil {
				return err
			}
		}
		told = edition
		select {
		case request := <-lane.requests:
			reply := carrier.Answer(lane.session.peer.ID, request)
			if err := lane.session.conn.send(ctx, frame{Mail: &mailFrame{Reply: &reply}}); err != nil {
				return err
			}
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (lane *mailLane) newClient(ask func(context.Context, mailbox.Request) (mailbox.Reply, error)) *mailbox.Client {
	m := lane.session.mesh
	return mailbox.NewClient(mailbox.Link{
		Store: m.store, Identity: m.Mail.Identity, Files: m.Mail.Files, Log: m.log, Mailbox: lane.session.peer.ID, Ask: ask, Connected: m.Linked,
	})
}

// use leaves and collects mail, if the peer turns out to be the mailbox.
func (lane *mailLane) use(ctx context.Context) error {
	select {
	case <-lane.news:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	client := lane.newClient(lane.ask)
	for {
		changed := lane.session.mesh.node.changed.Next()
		progress, err := lane.step(ctx, client)
		if err != nil {
			return err
		}
		if progress.More && len(lane.news) == 0 {
			continue
		}
		wait := time.Hour
		if !progress.Due.IsZero() {
			wait = time.Until(progress.Due)
		}
		select {
		case <-lane.news:
			client.Notify()
			lane.beginCollecting()
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// beginCollecting holds from the news on, so that no message is seen to have come while its deletion or its file may yet follow.
func (lane *mailLane) beginCollecting() {
	lane.session.mesh.mu.Lock()
	defer lane.session.mesh.mu.Unlock()
	lane.collecting = true
}

// step does nothing until the team's stream has come from the mailbox, as that may say that someone has opted out or is gone.
func (lane *mailLane) step(ctx context.Context, client *mailbox.Client) (mailbox.Progress, error) {
	m := lane.session.mesh
	m.mu.Lock()
	isCurrent := lane.session.compared && !lane.session.behind[room.TeamStream()]
	limits := mailbox.Limits{Piece: min(lane.pace.next(), mailbox.MaxPiece), Opened: lane.opened}
	m.mu.Unlock()
	if !isCurrent {
		return mailbox.Progress{}, nil
	}
	callers := m.callers()
	limits.InCall = callers[m.store.Device()] || callers[lane.session.peer.ID]
	limits.NoRoom = m.Mail.Files.IsFull()
	began := time.Now()
	progress, err := client.Step(ctx, limits)
	if progress.Moved {
		lane.pace.record(time.Since(began))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	lane.uncollected = client.Uncollected()
	if !lane.uncollected.Fit(lane.opened) {
		lane.opened = 0
	}
	if lane.collecting && !progress.Collecting {
		m.node.changed.Fire()
	}
	lane.collecting = progress.Collecting
	return progress, err
}

func (lane *mailLane) ask(ctx context.Context, request mailbox.Request) (mailbox.Reply, error) {
	if err := lane.session.conn.send(ctx, frame{Mail: &mailFrame{Request: &request}}); err != nil {
		return mailbox.Reply{}, err
	}
	select {
	case reply := <-lane.replies:
		return reply, nil
	case <-time.After(answerTime):
		return mailbox.Reply{}, errors.New("the mailbox did not answer")
	case <-ctx.Done():
		return mailbox.Reply{}, context.Cause(ctx)
	}
}

// ExpectByMail reports whether a file of some size may be about to come from the mailbox, and has it go first if so.
func (m *Mesh) ExpectByMail(size int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.sessions {
		if s.mail.uncollected.Fit(size) {
			s.mail.opened = size
			m.node.changed.Fire()
			return true
		}
		if s.mail.collecting {
			return true
		}
	}
	return false
}

// fileServed takes a file out of the mail queue once the peer has been sent the end of it.
func (s *session) fileServed(asked fileAsk, sent int) error {
	return s.deliver(func(tx *store.Tx) delivery {
		m, _ := talk.Get(tx, asked.Message)
		if int(asked.Index) >= len(m.Files) || asked.Offset+int64(sent) != m.Files[asked.Index].Size {
			return delivery{}
		}
		return delivery{mail: mailbox.Queued(tx, []mailbox.Entry{{To: s.peer.ID, Seq: m.Seq, Part: mailbox.Part(asked.Index) + 1}})}
	})
}
