package tailnet

import (
	"bytes"
	"encoding/binary"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
	"tailscale.com/net/packet"
	"tailscale.com/types/ipproto"
)

// Capture is what a host's daemon has sent and received over TCP, as it is within the tunnel.
type Capture struct {
	t  testing.TB
	mu sync.Mutex
	// segments has each direction of each connection by offset, and starts the sequence number of its first byte.
	segments map[[2]netip.AddrPort]map[uint32][]byte
	starts   map[[2]netip.AddrPort]uint32
}

// Capture begins to record the connections that are made from now on. The host must be in TUN mode.
func (h *Host) Capture() *Capture {
	h.t.Helper()
	var socket *os.File
	err := h.Do(func() (err error) {
		socket, err = openPacketSocket(string(TUN))
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
	c := &Capture{t: h.t, segments: map[[2]netip.AddrPort]map[uint32][]byte{}, starts: map[[2]netip.AddrPort]uint32{}}
	var reading sync.WaitGroup
	reading.Go(func() {
		buffer := make([]byte, 1<<17)
		for {
			n, err := socket.Read(buffer)
			if err != nil {
				return
			}
			c.add(buffer[:n])
		}
	})
	h.t.Cleanup(func() {
		_ = socket.Close()
		reading.Wait()
	})
	return c
}

func openPacketSocket(device string) (*os.File, error) {
	link, err := net.InterfaceByName(device)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), device)
	everyProtocol := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
	if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 16<<20); err != nil {
		return nil, err
	}
	return socket, unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: link.Index})
}

func (c *Capture) add(raw []byte) {
	var p packet.Parsed
	p.Decode(raw)
	if p.IPProto != ipproto.TCP {
		return
	}
	flow, sequence := [2]netip.AddrPort{p.Src, p.Dst}, binary.BigEndian.Uint32(p.Transport()[4:])
	c.mu.Lock()
	defer c.mu.Unlock()
	if p.TCPFlags&packet.TCPSyn != 0 {
		c.starts[flow], c.segments[flow] = sequence+1, map[uint32][]byte{}
	}
	segments := c.segments[flow]
	if offset := sequence - c.starts[flow]; segments != nil && len(p.Payload()) > len(segments[offset]) {
		segments[offset] = slices.Clone(p.Payload())
	}
}

// Messages returns the payloads of all WebSocket frames so far. A dialler masks its frames, so the packets themselves would
// show no text even if it were there.
func (c *Capture) Messages() (payloads []byte) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	for flow, segments := range c.segments {
		var stream []byte
		for _, offset := range slices.Sorted(maps.Keys(segments)) {
			if int(offset) > len(stream) {
				c.t.Fatalf("the capture lacks some of what %s sent", flow[0])
			}
			data := segments[offset]
			stream = append(stream, data[min(len(stream)-int(offset), len(data)):]...)
		}
		_, frames, _ := bytes.Cut(stream, []byte("\r\n\r\n"))
		payloads = append(payloads, unframe(frames)...)
	}
	return payloads
}

// unframe returns the unmasked payloads of some WebSocket frames (RFC 6455, section 5.2). The last may be cut short.
func unframe(frames []byte) (payloads []byte) {
	for len(frames) >= 2 {
		length, lengthSize, maskSize := int(frames[1]&0x7f), 0, int(frames[1]>>7)*4
		switch length {
		case 126:
			length, lengthSize = 0, 2
		case 127:
			length, lengthSize = 0, 8
		}
		headerSize := 2 + lengthSize + maskSize
		if len(frames) < headerSize {
			break
		}
		for _, b := range frames[2 : 2+lengthSize] {
			length = length<<8 | int(b)
		}
		mask, end := frames[headerSize-maskSize:headerSize], min(headerSize+length, len(frames))
		for i, b := range frames[headerSize:end] {
			if maskSize > 0 {
				b ^= mask[i%maskSize]
			}
			payloads = append(payloads, b)
		}
		frames = frames[end:]
	}
	return payloads
}
