package blob

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func webpChunk(kind string, content []byte) []byte {
	return slices.Concat([]byte(kind), binary.LittleEndian.AppendUint32(nil, uint32(len(content))), content)
}

func TestAPhonesWebPIsWithinTheLimitUnlessItIsLossless(t *testing.T) {
	// Both say 4080 by 3072.
	lossy := webpChunk("VP8 ", []byte("\x10\x00\x00\x9d\x01\x2a\xf0\x0f\x00\x0c"))
	canvas := webpChunk("VP8X", []byte("\x20\x00\x00\x00\xef\x0f\x00\xff\x0b\x00"))
	profile := webpChunk("ICCP", make([]byte, 9000))
	for name, c := range map[string]struct {
		chunks []byte
		drawn  bool
	}{
		"lossy":                {lossy, true},
		"lossy with a profile": {slices.Concat(canvas, profile, lossy), true},
		"lossless":             {slices.Concat(canvas, profile, webpChunk("VP8L", make([]byte, 6)), lossy), false},
	} {
		file := webpChunk("RIFF", append([]byte("WEBP"), c.chunks...))
		if _, err := readHeader(bytes.NewReader(file)); (err == nil) != c.drawn {
			t.Errorf("%s gives the error %v", name, err)
		}
	}
}
