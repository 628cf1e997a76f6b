package audio

import (
	"maps"
	"sync"

	"teamroom/room"
)

// ceiling is the most that the mix ever reaches.
const ceiling = 0.95

// Lane is a machine's person, or the agent that it is speaking for.
type Lane struct {
	From  room.DeviceID
	Agent bool
}

type lane struct {
	*Buffer
	Detector
	voice Voice
}

// Mixer plays all of a call's voices. It may be used from many goroutines.
type Mixer struct {
	mu      sync.Mutex
	lanes   map[Lane]*lane
	hushed  func(Voice) bool
	gain    float32
	damaged map[room.DeviceID]int
	block   []float32
}

// NewMixer returns one that leaves out the agents' voices for which hushed holds.
func NewMixer(hushed func(Voice) bool) *Mixer {
	return &Mixer{lanes: map[Lane]*lane{}, hushed: hushed, gain: 1, damaged: map[room.DeviceID]int{}}
}

// Put takes a machine's packet.
func (m *Mixer) Put(from room.DeviceID, raw []byte) {
	p, err := Parse(raw)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.damaged[from]++
		return
	}
	key := Lane{from, p.Voice != 0}
	if m.lanes[key] == nil {
		m.lanes[key] = &lane{Buffer: NewBuffer()}
	}
	m.lanes[key].voice = p.Voice
	m.lanes[key].Put(p)
}

// Keep forgets all machines but some.
func (m *Mixer) Keep(keeps func(room.DeviceID) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.lanes, func(key Lane, _ *lane) bool { return !keeps(key.From) })
}

// Pull fills a block with the mix. Where that would clip it is turned down at once, and back up slowly.
func (m *Mixer) Pull(mix []float32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(mix)
	m.block = append(m.block[:0], mix...)
	for key, l := range m.lanes {
		l.Pull(m.block)
		m.damaged[key.From], l.Damaged = m.damaged[key.From]+l.Damaged, 0
		if l.Hear(m.block); key.Agent && m.hushed(l.voice) {
			continue
		}
		for i, x := range m.block {
			mix[i] += x
		}
	}
	const recovery = 1.0 / (300 * ms)
	for i, x := range mix {
		if m.gain += (1 - m.gain) * recovery; max(x, -x)*m.gain > ceiling {
			m.gain = ceiling / max(x, -x)
		}
		mix[i] = x * m.gain
	}
}

// Heard returns how each lane's voice stands, and counts each machine's damaged packets.
func (m *Mixer) Heard() (voices map[Lane]Detector, damaged map[room.DeviceID]int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	voices = map[Lane]Detector{}
	for key, l := range m.lanes {
		voices[key] = l.Detector
	}
	return voices, maps.Clone(m.damaged)
}
