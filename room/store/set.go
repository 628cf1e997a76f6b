package store

import (
	"bytes"
	"slices"

	"teamroom/room"
)

// spanSize is the most places in one span. A range's digest costs one read for
// each span within it, and one for each place in the two at its ends.
const spanSize = 512

// firstSpan sorts before every place, as a clock is never zero.
const firstSpan = "\x00"

// Set is the places of one stream's events, with digests of ranges of them.
// A range runs from lo up to but not including hi, and an empty bound is none.
type Set struct {
	key                  []byte
	order, spans, totals Index
}

func streamKey(stream room.Stream) []byte {
	return slices.Concat([]byte{byte(stream.Part)}, stream.Space[:])
}

func streamOf(key []byte) room.Stream {
	return room.Stream{Part: room.Part(key[0]), Space: room.SpaceID(key[1:])}
}

// Set returns a stream's places.
func (tx *Tx) Set(stream room.Stream) Set {
	key := streamKey(stream)
	return Set{key, tx.buckets.index(orderBucket).Sub(key), tx.buckets.index(spanBucket).Sub(key), tx.buckets.index(digestBucket)}
}

// Streams lists the streams that hold an event, rules first.
func (tx *Tx) Streams() []room.Stream {
	var streams []room.Stream
	for key := range tx.buckets.index(digestBucket).Up(nil, nil) {
		streams = append(streams, streamOf(key))
	}
	return streams
}

// spanOf returns the span that a place or bound falls in.
func (s Set) spanOf(place []byte) ([]byte, room.Digest) {
	for start, digest := range s.spans.Down(nil, slices.Concat(place, []byte{0})) {
		return bytes.Clone(start), room.ReadDigest(digest)
	}
	return []byte(firstSpan), room.Digest{}
}

func (s Set) add(e Stored) {
	place, one := e.Place(), room.DigestOf(e.ID)
	s.order.Put(place[:], e.Seq.Key())
	s.totals.Put(s.key, room.ReadDigest(s.totals.Get(s.key)).Add(one).Bytes())
	start, span := s.spanOf(place[:])
	if span = span.Add(one); span.Count <= spanSize {
		s.spans.Put(start, span.Bytes())
		return
	}
	places := s.Places(start, nil, int(span.Count))
	s.spans.Put(start, digestOf(places[:spanSize/2]).Bytes())
	s.spans.Put(places[spanSize/2][:], digestOf(places[spanSize/2:]).Bytes())
}

func digestOf(places []room.Place) (d room.Digest) {
	for _, p := range places {
		d = d.Add(room.DigestOf(p.ID()))
	}
	return d
}

// Places returns the first places of a range, at most limit.
func (s Set) Places(lo, hi []byte, limit int) []room.Place {
	var places []room.Place
	for key := range s.order.Up(lo, hi) {
		if len(places) == limit {
			break
		}
		places = append(places, room.Place(key))
	}
	return places
}

// Digest sums up a range.
func (s Set) Digest(lo, hi []byte) room.Digest {
	if len(lo) == 0 && len(hi) == 0 {
		return room.ReadDigest(s.totals.Get(s.key))
	}
	var total, pending room.Digest
	var last []byte // the start of the last span that begins in the range
	for start, digest := range s.spans.Up(lo, hi) {
		if last == nil {
			total = digestOf(s.Places(lo, start, spanSize))
		}
		total, pending, last = total.Add(pending), room.ReadDigest(digest), start
	}
	if last == nil {
		last = lo
	}
	return total.Add(digestOf(s.Places(last, hi, spanSize)))
}

// Nth returns the place that has n others between lo and it. There must be one.
func (s Set) Nth(lo []byte, n int) room.Place {
	start, _ := s.spanOf(lo)
	if len(lo) > 0 {
		n += len(s.Places(start, lo, spanSize))
	}
	for key, digest := range s.spans.Up(start, nil) {
		count := int(room.ReadDigest(digest).Count)
		if start = key; n < count {
			break
		}
		n -= count
	}
	return s.Places(start, nil, n+1)[n]
}
