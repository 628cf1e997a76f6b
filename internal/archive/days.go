package archive

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/room"
)

// A transaction imports up to batchPosts messages, or those from batchBytes of JSON.
const (
	batchPosts = 500
	batchBytes = 4 << 20
)

// channelImport is the import of one conversation. It reads the days twice, so as not to
// hold their messages: first to find the entry that counts for each message, then to write those.
type channelImport struct {
	*importer
	channel *channel
	days    []day
	// counting holds, by a message's time, the entry that has it as it last stood.
	counting map[int64]version
	// gaps says that something of the conversation could not be read.
	gaps bool
	// pinned holds the times of the messages that the list of channels says are pinned.
	pinned map[int64]bool
	// space is zero until a message has been written.
	space room.SpaceID
}

// day is a file that could be read.
type day struct {
	name string
	// first is the number of its first entry, counted through the conversation.
	first int
}

// version is one entry for a message.
type version struct {
	number int32
	rank   rank
}

func (im *importer) importChannel(ctx context.Context, c *channel) error {
	ci := &channelImport{importer: im, channel: c, counting: map[int64]version{}, pinned: pinsOf(c)}
	lost := im.Lost
	if err := ci.index(ctx); err != nil {
		return err
	}
	if len(ci.counting) == 0 {
		if !ci.gaps {
			im.Skipped["channels with no messages"]++
		}
		return nil
	}
	early, err := ci.writeDays(ctx, ci.days, false)
	if err != nil {
		return err
	}
	if _, err := ci.writeDays(ctx, early, true); err != nil {
		return err
	}
	if im.Lost > lost {
		return nil // the space stays open for a run that brings the rest
	}
	return ci.archive()
}

func (ci *channelImport) gap(fault *fileError) {
	ci.gaps = true
	ci.unread(fault)
}

// index finds the days that can be read, and the entries in them that count.
func (ci *channelImport) index(ctx context.Context) error {
	entries := 0
	for _, folder := range ci.channel.folders {
		files, err := ci.export.dayFiles(folder)
		if err != nil {
			ci.gap(&fileError{folder, 0, err})
		}
		for _, name := range files {
			count, err := ci.indexDay(ctx, day{name, entries})
			if fault, ok := errors.AsType[*fileError](err); ok {
				ci.gap(fault)
			} else if err != nil {
				return err
			}
			entries += count
			if entries > maxChannelMessages {
				return fmt.Errorf("it has more than %d messages; import it in parts", maxChannelMessages)
			}
		}
	}
	return nil
}

// indexDay adds a day's messages to the index, all or none, and returns how many entries it read.
func (ci *channelImport) indexDay(ctx context.Context, d day) (int, error) {
	type found struct {
		at int64
		version
	}
	var messages []found
	var faults []*fileError
	count, notices := 0, 0
	err := ci.export.readList(d.name, func(e entry) error {
		number := d.first + count
		count++
		env, _, rank, err := decodeEnvelope(e.raw)
		switch {
		case err != nil:
			faults = append(faults, e.fault(err))
		case env.isNotice():
			notices++
		case micros(env.TS) == 0:
			faults = append(faults, e.fault(errors.New("a message has no time in its ts")))
		default:
			messages = append(messages, found{micros(env.TS), version{int32(number), rank}})
		}
		if len(faults) > maxFileFaults {
			return faults[0]
		}
		// Someone from another organisation is in no list, and only some messages have their profile.
		if env.Profile != (profile{}) {
			env.Profile.Email = ""
			if err := ci.addUser(user{ID: env.User, Profile: env.Profile}); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return count, err
	}
	for _, fault := range faults {
		ci.gap(fault)
	}
	if notices > 0 {
		ci.Skipped["joins, leaves and other notices"] += notices
	}
	for _, m := range messages {
		if m.rank >= ci.counting[m.at].rank {
			ci.counting[m.at] = m.version
		}
	}
	ci.days = append(ci.days, d)
	return count, nil
}

// writeDays writes the messages of some days. A reply that stands before the start of its thread
// has to wait: the days with such replies are returned, and a call with onlyEarly writes those.
func (ci *channelImport) writeDays(ctx context.Context, days []day, onlyEarly bool) (early []day, err error) {
	var batch []post
	size := 0
	for _, d := range days {
		number, hasEarly := d.first-1, false
		err := ci.export.readList(d.name, func(e entry) error {
			number++
			m, err := decodeMessage(e.raw)
			if err != nil {
				ci.reportOnce(e, number, err, onlyEarly)
				return ctx.Err()
			}
			if !ci.counts(m.envelope, number) {
				return ctx.Err()
			}
			isEarly := int(ci.counting[micros(m.Thread)].number) > number
			hasEarly = hasEarly || isEarly
			if isEarly != onlyEarly {
				return ctx.Err()
			}
			p := ci.convert(m)
			if strings.TrimSpace(p.text) == "" {
				ci.Skipped["empty"]++
				return ctx.Err()
			}
			batch = append(batch, p)
			size += len(e.raw)
			if len(batch) < batchPosts && size < batchBytes {
				return ctx.Err()
			}
			err = ci.write(batch)
			batch, size = nil, 0
			return err
		})
		if err != nil {
			return nil, err
		}
		if hasEarly {
			early = append(early, d)
		}
	}
	return early, ci.write(batch)
}

// counts reports whether an entry is the one that has its message as it last stood.
func (ci *channelImport) counts(e envelope, number int) bool {
	v, found := ci.counting[micros(e.TS)]
	return found && int(v.number) == number
}

// reportOnce records an entry whose message cannot be decoded, unless an earlier reading has.
func (ci *channelImport) reportOnce(e entry, number int, why error, readBefore bool) {
	env, _, _, err := decodeEnvelope(e.raw)
	if err == nil && !readBefore && ci.counts(env, number) {
		ci.gap(e.fault(why))
	}
}
