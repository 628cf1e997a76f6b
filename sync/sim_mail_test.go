package sync

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/mailbox"
)

// The simulation's messages and files begin with these, which no letter may show.
const textMark, fileMark = "text ", "contents "

func (h *host) mailFolder() string { return filepath.Join(filepath.Dir(h.Path), "mail") }

// start gives a host a new mesh, as a daemon's start does.
func (w *world) start(h *host) {
	h.mesh = offline(h.Member)
	h.files = blob.New(filepath.Join(filepath.Dir(h.Path), "files"), h.mesh)
	identity := crew.Must(mailbox.NewIdentity(h.Rules().Team, h.Key))(w.t)
	carrier := mailbox.NewCarrier(h.Store, h.mailFolder(), slog.New(slog.DiscardHandler))
	h.mesh.Mail = &Mail{Identity: identity, Carrier: carrier, Files: h.files}
}

// mailboxOf returns the host that one takes to be the mailbox, or nil.
func (w *world) mailboxOf(h *host) *host {
	device := crew.Look(h.Member, mailbox.Current).Device
	i := slices.IndexFunc(w.hosts, func(other *host) bool { return other.Device() == device })
	if i < 0 {
		return nil
	}
	return w.hosts[i]
}

func (w *world) mailStep(h *host) {
	box := w.mailboxOf(h)
	if w.chance(90) {
		w.must(mailbox.PublishKey(h.Store, h.mesh.Mail.Identity))
	}
	switch n := w.random.IntN(100); {
	case n < 3 || box == nil && n < 40:
		w.try(h, mailbox.TurnOn(pick(w, []int64{20_000, mailbox.DefaultQuota, mailbox.DefaultQuota})))
	case n < 4:
		w.try(h, mailbox.TurnOff())
	case n < 8:
		w.try(h, mailbox.OptOut(w.chance(35)))
	case box == nil:
	case n < 45:
		w.talkInPrivate(h)
	case n < 90:
		w.work(h, box, func(l *link) error {
			if w.chance(15) {
				l.frames = w.random.IntN(30)
			}
			return w.visit(l, h, box)
		})
	default:
		w.disturbMailbox(box)
	}
}

// talkInPrivate writes in a private conversation, which it may first open.
func (w *world) talkInPrivate(h *host) {
	me := h.Me().ID
	if other := pick(w, w.hosts).Me().ID; other != me && h.Rules().Person(other).In() && w.chance(40) {
		id, opening := rules.DirectOf(me, other)
		if w.try(h, rules.DirectOpened.Draft(h.Rules().On(room.RulesOf(id)), opening)) {
			w.granted[grant{me, id}], w.granted[grant{other, id}] = true, true
		}
	}
	space := pick(w, slices.DeleteFunc(h.Rules().SpacesOf(me), func(s rules.Space) bool { return !s.Private })).ID
	if space.IsZero() {
		return
	}
	message := room.Message{Text: fmt.Sprint(textMark, w.random.Int())}
	on := crew.On(pick(w, crew.Look(h.Member, func(tx *store.Tx) []talk.Message {
		return talk.Onward(tx, talk.Where{Space: space}, nil, 99)
	})).Event)
	switch n := w.random.IntN(10); {
	case n < 2:
		contents := strings.Repeat(fileMark, pick(w, []int{1, 100, mailbox.MaxPiece / 8}))
		message.Files = []room.File{crew.Must(h.files.Add(h.Device(), "notes.txt", strings.NewReader(contents)))(w.t)}
		fallthrough
	case n < 7 || on.Target.IsZero():
		w.try(h, room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, message))
	case n < 8:
		w.try(h, room.Edited.Draft(on, room.Edit{Text: message.Text}))
	case h.Rules().Active(h.Device()):
		w.try(h, room.Deleted.Draft(on, struct{}{}))
	}
}

// visit has a host sync with the mailbox, and then leave and collect all that it can.
func (w *world) visit(l *link, h, box *host) error {
	if err := l.settle(); err != nil {
		return err
	}
	carrier := box.mesh.Mail.Carrier
	w.must(carrier.Sweep())
	from, to := l.ends[0].session, l.ends[1].session
	if from.mesh != h.mesh {
		from, to = to, from
	}
	if l.mail[from] == nil {
		l.mail[from] = from.mail.newClient(func(_ context.Context, request mailbox.Request) (mailbox.Reply, error) {
			asked, err := l.carry(from, frame{Mail: &mailFrame{Request: &request}})
			if err != nil {
				return mailbox.Reply{}, err
			}
			answered, err := l.carry(to, frame{Mail: &mailFrame{Reply: new(carrier.Answer(h.Device(), *asked.Mail.Request))}})
			if err != nil {
				return mailbox.Reply{}, err
			}
			return *answered.Mail.Reply, nil
		})
	}
	defer carrier.Disconnected(h.Device())
	l.mail[from].Notify()
	for range 1000 {
		progress, err := from.mail.step(context.Background(), l.mail[from])
		if err != nil || !progress.More {
			return err
		}
	}
	return fmt.Errorf("%d never finishes with the mailbox", h.n)
}

// disturbMailbox copies its folder, puts an earlier copy back, or damages a letter.
func (w *world) disturbMailbox(box *host) {
	letters := w.lettersOf(box)
	name := pick(w, slices.Sorted(maps.Keys(letters)))
	switch n := w.random.IntN(3); {
	case n == 0:
		box.mailCopy = letters
		return
	case n == 1 && name != "":
		w.t.Logf("a letter at %d is damaged", box.n)
		letters[name][w.random.IntN(len(letters[name]))] ^= 1
	default:
		w.t.Logf("the mail at %d is restored", box.n)
		letters = box.mailCopy
	}
	w.must(os.RemoveAll(box.mailFolder()))
	w.must(os.Mkdir(box.mailFolder(), 0o700))
	for name, envelope := range letters {
		w.must(os.WriteFile(filepath.Join(box.mailFolder(), name), envelope, 0o600))
	}
	w.partition(box)
	w.start(box)
}

func (w *world) lettersOf(h *host) map[string][]byte {
	letters := map[string][]byte{}
	for _, path := range crew.Must(filepath.Glob(filepath.Join(h.mailFolder(), "*")))(w.t) {
		letters[filepath.Base(path)] = crew.Must(os.ReadFile(path))(w.t)
	}
	return letters
}

// talkApart ends a run with talk in private that only the mailbox can carry, as no other two machines meet.
func (w *world) talkApart() {
	inTeam := slices.DeleteFunc(slices.Clone(w.hosts), func(h *host) bool { return !h.Rules().Active(h.Device()) })
	w.checkPairs(inTeam)
	box := pick(w, slices.DeleteFunc(slices.Clone(inTeam), func(h *host) bool { return h.Me().Role != rules.Admin }))
	if box == nil || w.disputed {
		return
	}
	w.try(box, mailbox.TurnOn(mailbox.DefaultQuota))
	for _, h := range inTeam {
		w.try(h, mailbox.OptOut(false))
		w.must(mailbox.PublishKey(h.Store, h.mesh.Mail.Identity))
	}
	w.heal()
	visit := func(h *host) {
		w.partition(box)
		w.work(h, box, func(l *link) error { return w.visit(l, h, box) })
	}
	// Earlier mail may hold events that a restore has taken from their writer, who gets them back only from a reader.
	for _, h := range inTeam {
		visit(h)
	}
	w.heal()
	before := crew.Look(box.Member, (*store.Tx).Clock)
	for range 12 {
		w.now = w.now.Add(time.Second)
		h := pick(w, inTeam)
		w.talkInPrivate(h)
		if w.chance(40) {
			visit(h)
		}
	}
	for _, h := range slices.Concat(inTeam, inTeam, inTeam) { // to leave, to collect, and to get the receipts
		visit(h)
	}
	w.checkMail(box, inTeam, before)
	w.heal()
}

func (w *world) checkPairs(hosts []*host) {
	for _, a := range hosts {
		for _, b := range hosts {
			w.checkPair(a, b)
		}
	}
}

// requireWithReaders has an event that counts on every machine that may read it. One that does not count is never mailed.
func (w *world) requireWithReaders(hosts []*host, holder *host, e store.Stored) {
	state := holder.Rules()
	if e.Held != rules.Counts || !state.Serves(holder.Device(), e.Stream) {
		return
	}
	for _, h := range hosts {
		mayRead := state.Serves(h.Device(), e.Stream) && h.Rules().Serves(holder.Device(), e.Stream)
		if mayRead && !crew.Look(h.Member, func(tx *store.Tx) bool { return tx.Has(e.ID) }) {
			w.t.Fatalf("%d lacks %s %s, which %d has", h.n, e.Kind, e.ID.Short(), holder.n)
		}
	}
}

// checkMail has the rooms equal, and the files that only the mailbox could carry with their readers.
func (w *world) checkMail(box *host, inTeam []*host, since room.Clock) {
	for _, h := range inTeam {
		for _, e := range h.All() {
			w.requireWithReaders(inTeam, h, e)
			message, _ := room.Said.Read(e.Event)
			isCarried := e.Clock > since && e.Shown() && !h.Rules().Serves(box.Device(), e.Stream)
			if isCarried && len(message.Files) > 0 && !h.files.Has(e.Device, message.Files[0]) {
				w.t.Fatalf("%d lacks the file of %s", h.n, e.ID.Short())
			}
			if isCarried && e.Device != h.Device() {
				w.carried++
			}
		}
	}
}

// requireUnreadable fails if what a mailbox was sent, or holds, has any text, file or id of a conversation.
func (w *world) requireUnreadable(mail []byte) {
	secrets := [][]byte{[]byte(textMark + "1"), []byte(textMark + "2"), []byte(fileMark), []byte("notes.txt")}
	for grant := range w.granted {
		secrets = append(secrets, grant.space[:])
	}
	for _, secret := range secrets {
		if bytes.Contains(mail, secret) {
			w.t.Fatalf("mail shows %q", secret)
		}
	}
}

// watchMail checks a frame of mail against what its sender knows.
func (w *world) watchMail(from *session, f *mailFrame) {
	w.requireUnreadable(crew.Must(cbor.Marshal(f))(w.t))
	w.must(from.mesh.store.View(func(tx *store.Tx) error {
		state := tx.Rules()
		if f.Reply != nil && len(f.Reply.Collected)+len(f.Reply.Data) > 0 && !state.Active(from.peer.ID) {
			return errors.New("a machine that is out of the team was given mail")
		}
		if f.Request == nil || len(f.Request.Leave) == 0 {
			return nil
		}
		if mailbox.Current(tx).Device != from.peer.ID || mailbox.HasOptedOut(tx, tx.Me().ID) {
			return errors.New("mail was left against the settings")
		}
		return nil
	}))
}

// checkFiles has every copy of a file on a machine that holds its message, and so was allowed that.
func (w *world) checkFiles(h *host) {
	for name, envelope := range w.lettersOf(h) {
		w.requireUnreadable(append([]byte(name), envelope...))
	}
	for _, writer := range w.hosts {
		for _, e := range writer.All() {
			message, _ := room.Said.Read(e.Event)
			if len(message.Files) > 0 && h.files.Has(e.Device, message.Files[0]) && !w.wasEverAllowed(h, e.Stream) {
				w.t.Fatalf("%d holds the file of %s, which it was never allowed", h.n, e.ID.Short())
			}
		}
	}
}
