package handlers

import (
	"errors"

	"teamroom/internal/api"
	"teamroom/internal/archive"
)

var errImportIncomplete = errors.New("some of the export was not imported; mend what is named above and run this again, which adds only what is missing")

func importSlack(c *call, in api.ImportInput, give func(api.Imported)) error {
	n, err := archive.ImportSlack(c.ctx, c.Store, c.path(in.Path), func(name string, done, of int) {
		c.hint("Importing %s (%d of %d)", name, done+1, of)
		_ = c.Flush() // a client that has gone ends the context
	})
	if err != nil && n.Messages == 0 {
		return err
	}
	give(api.Imported{
		Spaces: n.Spaces, Messages: n.Messages, Replies: n.Replies, Reactions: n.Reactions, Files: n.Files, Pins: n.Pins, Archived: n.Archived,
		Present: n.Present, Completed: n.Completed, Skipped: n.Skipped, Broken: append([]string{}, n.Broken...),
	})
	if err == nil && n.Lost > 0 {
		return errImportIncomplete
	}
	return err
}
