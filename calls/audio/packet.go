// Package audio is what happens to a call's sound between the devices and the
// network: Opus, a jitter buffer and a mixer. It reads no
// clock. Time is counted in samples, so all of it can be simulated.
package audio

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/pion/opus"
)

// All sound is mono, at Rate, and sent a Frame at a time.
const (
	Rate  = 48000
	Frame = Rate / 50
	ms    = Rate / 1000

	bitrate = 32000
	maxData = 400 // bytes of a frame
)

// Voice says whose a packet is: with 0 its sender's own, and else that of an agent, by its owner.
type Voice uint32

// Packet is a frame, and the one before it again, so that a single loss costs nothing.
// On the wire: the voice, the number and the frame's length, big-endian, and both frames.
type Packet struct {
	Voice        Voice
	Number       uint32
	Data, Before []byte
}

const headerSize = 4 + 4 + 2

// ErrDamaged is a packet that cannot be read.
var ErrDamaged = errors.New("a damaged packet")

// Parse reads a packet.
func Parse(raw []byte) (Packet, error) {
	if len(raw) <= headerSize || len(raw) > headerSize+2*maxData {
		return Packet{}, ErrDamaged
	}
	n, rest := int(binary.BigEndian.Uint16(raw[8:])), slices.Clone(raw[headerSize:])
	if n == 0 || n > len(rest) {
		return Packet{}, ErrDamaged
	}
	return Packet{Voice(binary.BigEndian.Uint32(raw)), binary.BigEndian.Uint32(raw[4:]), rest[:n], rest[n:]}, nil
}

// Encoder makes the packets of one voice after another.
type Encoder struct {
	opus   *opus.Encoder
	last   []byte
	number uint32
}

// NewEncoder returns one for speech.
func NewEncoder() (*Encoder, error) {
	e, err := opus.NewEncoder(opus.WithBitrate(bitrate))
	return &Encoder{opus: e}, err
}

// Encode returns a frame's packet.
func (e *Encoder) Encode(voice Voice, number uint32, frame []float32) ([]byte, error) {
	data := make([]byte, maxData)
	n, err := e.opus.EncodeFloat32(frame, data)
	if err != nil {
		return nil, err
	}
	raw := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(voice)), number)
	if raw = append(binary.BigEndian.AppendUint16(raw, uint16(n)), data[:n]...); number == e.number+1 {
		raw = append(raw, e.last...)
	}
	e.last, e.number = data[:n], number
	return raw, nil
}

// Level is how loud some sound is: its root mean square.
func Level(sound []float32) float64 {
	var sum float64
	for _, x := range sound {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum / float64(max(1, len(sound))))
}
