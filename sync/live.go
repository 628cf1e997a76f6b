package sync

import (
	"errors"
	"maps"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
)

// A note is live state, such as presence or an agent's step: a signed event
// that is never stored. It lasts while its device is connected, directly or
// through one member, and goes only to those who may read its stream.

// presence is the note that every running daemon posts.
const presence room.KindOf[struct{}] = "presence"

// The most that a peer may have this machine hold.
const (
	maxNoteBytes = 64 << 10 // for each device
	maxHeard     = 128      // devices
)

type noteKey struct {
	stream room.Stream
	kind   room.Kind
}

// Post sets this device's note of the draft's kind in its stream.
func (m *Mesh) Post(d room.Draft) {
	d.Team, d.Person, d.Live = m.store.Rules().Team, m.store.Me().ID, true
	d.Wall = time.Now().UnixMicro()
	d.Clock = room.Clock(d.Wall)
	note, err := room.Seal(m.key, d)
	if err != nil {
		m.log.Warn("cannot post a note", "kind", d.Kind, "why", err)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := noteKey{d.Stream, d.Kind}
	before := m.mine[key]
	m.mine[key] = note
	m.touchNotes([]room.Event{before}, []room.Event{note})
}

// touchNotes is touch for notes that replace others. If only streamed text is new, it wakes only those who wait for that.
// The caller holds mu.
func (m *Mesh) touchNotes(before, after []room.Event) {
	hasOtherNews := func(note room.Event) bool {
		at := slices.IndexFunc(before, func(old room.Event) bool { return old.Stream == note.Stream && old.Kind == note.Kind })
		return at < 0 || before[at].ID != note.ID && !m.OnlyStreamed(before[at], note)
	}
	if m.OnlyStreamed == nil || len(before) != len(after) || slices.ContainsFunc(after, hasOtherNews) {
		m.touch()
		return
	}
	m.edition++
	m.node.changed.Streaming().Fire()
}

// Withdraw takes a note back.
func (m *Mesh) Withdraw(stream room.Stream, kind room.Kind) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.mine, noteKey{stream, kind})
	m.touch()
}

// Notes returns every device's notes of a kind, this one's included.
func (m *Mesh) Notes(kind room.Kind) []room.Event {
	state := m.store.Rules()
	m.mu.Lock()
	defer m.mu.Unlock()
	byDevice := m.firstHand()
	for _, relay := range slices.SortedFunc(maps.Keys(m.sessions), room.DeviceID.Compare) {
		for device, notes := range m.sessions[relay].heard {
			if len(byDevice[device]) == 0 {
				byDevice[device] = notes
			}
		}
	}
	all := slices.Concat(slices.Collect(maps.Values(byDevice))...)
	all = slices.DeleteFunc(all, func(e room.Event) bool { return e.Kind != kind || !counts(state, e) })
	slices.SortFunc(all, room.Event.Compare)
	return all
}

// Online returns the devices that are running and can be reached.
func (m *Mesh) Online() map[room.DeviceID]bool {
	online := map[room.DeviceID]bool{}
	for _, note := range m.Notes(presence.Kind()) {
		online[note.Device] = true
	}
	return online
}

// CutOffFrom returns the handles of the other people who are online and may read a stream, if nothing of it can get to them.
// That is so when this machine is connected to none that may read it: the members in between pass on only presence.
func (m *Mesh) CutOffFrom(stream room.Stream) []string {
	state := m.store.Rules()
	readers := slices.DeleteFunc(state.Devices(), func(d rules.Device) bool { return !state.Serves(d.ID, stream) })
	if slices.ContainsFunc(readers, func(d rules.Device) bool { return m.session(d.ID) != nil }) {
		return nil
	}
	online := m.Online()
	var handles []string
	for _, reader := range readers {
		if online[reader.ID] && reader.Person != m.store.Me().ID {
			handles = append(handles, state.Handle(reader.Person))
		}
	}
	slices.Sort(handles)
	return slices.Compact(handles)
}

// firstHand returns the notes of this device and of those connected to it.
// The caller holds mu.
func (m *Mesh) firstHand() map[room.DeviceID][]room.Event {
	notes := map[room.DeviceID][]room.Event{m.store.Device(): slices.SortedFunc(maps.Values(m.mine), room.Event.Compare)}
	for device, s := range m.sessions {
		notes[device] = s.heard[device]
	}
	return notes
}

// hear takes what a frame tells of links and notes.
func (s *session) hear(links []room.DeviceID, n *notes) error {
	if links == nil && n == nil {
		return nil
	}
	var taken []room.Event
	if n != nil {
		var err error
		if taken, err = check(*n); err != nil {
			return err
		}
	}
	s.mesh.mu.Lock()
	defer s.mesh.mu.Unlock()
	if links != nil {
		s.links = map[room.DeviceID]bool{}
		for _, d := range links {
			s.links[d] = true
		}
		s.mesh.touch()
	}
	if n != nil {
		if len(s.heard) > maxHeard {
			return errors.New("the peer tells of too many devices")
		}
		s.mesh.touchNotes(s.heard[n.Device], taken)
		if s.heard[n.Device] = taken; len(taken) == 0 {
			delete(s.heard, n.Device)
		}
	}
	return nil
}

// check verifies notes. They may outrun the rules that admit them, so they are
// judged when read.
func check(n notes) ([]room.Event, error) {
	var taken []room.Event
	size := 0
	for _, sealed := range n.Notes {
		note, err := room.Verify(sealed)
		if size += sealed.Size(); err != nil || !note.Live || note.Device != n.Device || size > maxNoteBytes {
			return nil, errors.New("the peer sent an unsound note")
		}
		taken = append(taken, note)
	}
	return taken, nil
}

// counts reports whether a note is a member's, about a stream of theirs.
func counts(state *rules.State, note room.Event) bool {
	device, known := state.Device(note.Device)
	return known && device.Person == note.Person && note.Team == state.Team && state.Serves(note.Device, note.Stream)
}

// liveTold is what a peer has been told of links and notes.
type liveTold struct {
	edition int
	rules   *rules.State
	links   []room.DeviceID
	notes   map[room.DeviceID][]room.ID
}

// news returns the frames that bring a peer up to date. Another device's notes
// are passed on only if the peer has no connection of its own to that device.
func (t *liveTold) news(s *session) (frames []frame) {
	state := s.mesh.store.Rules()
	s.mesh.mu.Lock()
	defer s.mesh.mu.Unlock()
	if t.edition == s.mesh.edition && t.rules == state {
		return nil
	}
	known := s.mesh.firstHand()
	if links := slices.SortedFunc(maps.Keys(known), room.DeviceID.Compare); !slices.Equal(links, t.links) {
		frames, t.links = append(frames, frame{Links: links}), links
	}
	told := map[room.DeviceID][]room.ID{}
	for _, d := range state.Devices() {
		n := notes{Device: d.ID}
		if d.ID == s.mesh.store.Device() || s.links != nil && !s.links[d.ID] {
			for _, note := range known[d.ID] {
				if counts(state, note) && state.Serves(s.peer.ID, note.Stream) {
					n.Notes, told[d.ID] = append(n.Notes, note.Sealed), append(told[d.ID], note.ID)
				}
			}
		}
		if !slices.Equal(told[d.ID], t.notes[d.ID]) {
			frames = append(frames, frame{Notes: &n})
		}
	}
	t.edition, t.rules, t.notes = s.mesh.edition, state, told
	return frames
}
