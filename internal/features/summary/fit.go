package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxBytes is the most of quoted messages that an agent is given, and maxContextBytes the most of those that were read.
	maxBytes        = 96 << 10
	maxContextBytes = 24 << 10
	// maxNamed is how many conversations are named as having messages left out.
	maxNamed = 4
)

// digest is the messages that an agent is given.
type digest struct {
	messages []quotation
	// covers and leftOut are the sentences of api.Summary.
	covers, leftOut string
}

// fit returns a digest of as many messages as fit. Those for you come first. The rest are taken newest first from each
// conversation in turn, so that a busy one does not crowd out the others.
func fit(tx *store.Tx, candidates []candidate) digest {
	var read digest
	var leftOut []candidate
	size := 0
	for _, c := range byPriority(candidates) {
		if size >= maxBytes {
			leftOut = append(leftOut, c)
			continue
		}
		message, shown := talk.Read(tx, tx.At(c.arrival))
		if !shown || message.Erased() {
			continue
		}
		quoted := quote(tx, message, text.When(c.isForYou, forYou))
		size += len(quoted.line)
		read.messages = append(read.messages, quoted)
	}
	read.leftOut = describeLeftOut(tx, leftOut)
	return read
}

func byPriority(candidates []candidate) []candidate {
	type ranked struct {
		candidate
		// turn counts the newer messages of its space that are as much for you.
		turn int
	}
	type queue struct {
		space    room.SpaceID
		isForYou bool
	}
	newestFirst := slices.SortedFunc(slices.Values(candidates), func(a, b candidate) int { return cmp.Compare(b.arrival, a.arrival) })
	taken := map[queue]int{}
	var all []ranked
	for _, c := range newestFirst {
		from := queue{c.where.Space, c.isForYou}
		all = append(all, ranked{c, taken[from]})
		taken[from]++
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.turn, b.turn) })

	var first, rest []candidate
	for _, each := range all {
		if each.isForYou {
			first = append(first, each.candidate)
		} else {
			rest = append(rest, each.candidate)
		}
	}
	return slices.Concat(first, rest)
}

func describeLeftOut(tx *store.Tx, leftOut []candidate) string {
	if len(leftOut) == 0 {
		return ""
	}
	counts := map[string]int{}
	bySpace := map[room.SpaceID]int{}
	aimed := 0
	for _, c := range leftOut {
		bySpace[c.where.Space]++
		if c.isForYou {
			aimed++
		}
	}
	for space, count := range bySpace {
		counts[spaces.Label(tx, space)] += count
	}
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var named []string
	for _, label := range labels[:min(len(labels), maxNamed)] {
		named = append(named, fmt.Sprint(counts[label], " in ", label))
	}
	if len(labels) > maxNamed {
		named = append(named, "more elsewhere")
	}
	sentence := fmt.Sprintf("Not all fit, so older ones were left out: %s.", strings.Join(named, ", "))
	if aimed > 0 {
		return fmt.Sprintf("%s Of those, %d name you or are direct messages.", sentence, aimed)
	}
	return sentence + " None of those names you."
}

// addContext adds the first messages of the digest's threads, and then some others, the newest first, as far as they fit.
func (d *digest) addContext(tx *store.Tx, others []talk.Message) {
	has := map[room.ID]bool{}
	for _, quoted := range d.messages {
		has[quoted.source.ID] = true
	}
	size := 0
	add := func(message talk.Message) {
		if has[message.ID] || message.Erased() || size >= maxContextBytes {
			return
		}
		has[message.ID] = true
		quoted := quote(tx, message, background)
		size += len(quoted.line)
		d.messages = append(d.messages, quoted)
	}
	for _, quoted := range d.messages {
		thread := talk.Where{Space: quoted.source.SpaceID, Thread: quoted.source.Thread}
		if thread.Thread.IsZero() || has[thread.Thread] {
			continue
		}
		if root, found := talk.RootOf(tx, thread); found {
			add(root)
		}
	}
	for _, message := range slices.Backward(others) {
		add(message)
	}
}
