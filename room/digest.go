package room

import (
	"encoding/binary"
	"math/bits"
)

// Digest sums up a set of ids. Digests add, so a range's comes from its parts'
// without a look at each id. The zero Digest is the empty set's.
type Digest struct {
	Count uint64
	Sum   [4]uint64
}

// DigestOf is the digest of one id.
func DigestOf(id ID) Digest {
	d := Digest{Count: 1}
	for i := range d.Sum {
		d.Sum[i] = binary.LittleEndian.Uint64(id[8*i:])
	}
	return d
}

// Add returns the digest of both sets together, which must not overlap.
func (d Digest) Add(o Digest) Digest {
	d.Count += o.Count
	var carry uint64
	for i := range d.Sum {
		d.Sum[i], carry = bits.Add64(d.Sum[i], o.Sum[i], carry)
	}
	return d
}

// Bytes is the digest as it is stored.
func (d Digest) Bytes() []byte {
	b := binary.BigEndian.AppendUint64(make([]byte, 0, 40), d.Count)
	for _, word := range d.Sum {
		b = binary.BigEndian.AppendUint64(b, word)
	}
	return b
}

// ReadDigest reads what Bytes wrote. It is the empty set's for nil.
func ReadDigest(b []byte) (d Digest) {
	if b != nil {
		d.Count = binary.BigEndian.Uint64(b)
		for i := range d.Sum {
			d.Sum[i] = binary.BigEndian.Uint64(b[8+8*i:])
		}
	}
	return d
}

// Fingerprint is what peers compare in place of a digest.
type Fingerprint [16]byte

// Fingerprint hashes the digest. It is zero for the empty set.
func (d Digest) Fingerprint() Fingerprint {
	if d.Count == 0 {
		return Fingerprint{}
	}
	sum := Hash("digest", d.Bytes())
	return Fingerprint(sum[:16])
}
