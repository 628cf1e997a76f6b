package archive

import (
	"context"
	"errors"
	"fmt"

	"teamroom/internal/slack"
	"teamroom/room/store"
)

// maxBroken is how many of the files and entries that were not read are named.
const maxBroken = 1000

// Counts is what an import did.
type Counts struct {
	Spaces, Messages, Replies, Reactions, Files, Pins, Archived int
	// Present counts the messages that an earlier run had brought, and
	// Completed those of them that have now got words or names that it missed.
	Present, Completed int
	// Skipped counts the rest, by why, and Broken names what could not be read.
	Skipped map[string]int
	Broken  []string
	// Lost counts what the export has and the room should have got: all that was not read, or was refused.
	Lost int
}

type importer struct {
	Counts
	store  *store.Store
	export *export
	people *people
	names  slack.Names
	// listedBytes is about how much memory the people and conversations take.
	listedBytes int
}

// ImportSlack brings an export's messages into a room, as imported by you. A second
// run adds only what is missing. It goes on past what it cannot bring, and counts that as Lost.
func ImportSlack(ctx context.Context, s *store.Store, path string, progress func(name string, done, of int)) (Counts, error) {
	x, err := openExport(path)
	if err != nil {
		return Counts{}, err
	}
	defer x.Close()
	im := &importer{Counts: Counts{Skipped: map[string]int{}}, store: s, export: x, people: newPeople(s.Rules())}
	im.names = slack.Names{People: im.people.names, Channels: map[string]string{}}

	// Without these lists whole, names would be wrong for good, or private talk made open.
	if err := im.readUsers(); err != nil {
		return im.Counts, err
	}
	channels, err := im.readChannels()
	if err != nil {
		return im.Counts, err
	}
	err = im.importChannels(ctx, channels, progress)
	return im.Counts, errors.Join(err, s.FinishBulk())
}

func (im *importer) importChannels(ctx context.Context, channels []*channel, progress func(name string, done, of int)) error {
	for i, c := range channels {
		progress(im.names.Channels[c.ID], i, len(channels))
		if err := im.importChannel(ctx, c); err != nil {
			return fmt.Errorf("the import stopped at %s: %w", im.names.Channels[c.ID], err)
		}
	}
	return nil
}

// unread records a file or an entry that could not be read.
func (im *importer) unread(fault *fileError) {
	im.Lost++
	if len(im.Broken) < maxBroken {
		im.Broken = append(im.Broken, fault.Error())
		return
	}
	im.Skipped["further files and entries that could not be read"]++
}

// refuse records something that was read but could not be written.
func (im *importer) refuse(why string) {
	im.Lost++
	im.Skipped[why]++
}
