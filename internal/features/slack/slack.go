// Package slack has the command that imports a Slack export. Package archive reads the export and writes its events.
package slack

import (
	"errors"

	"teamroom/internal/api"
	"teamroom/internal/archive"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store *store.Store
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Stream(r, api.ImportSlack, d.importExport)
}

var errIncomplete = errors.New("some of the export was not imported; " +
	"fix what is named above and run this again, which adds only what is missing")

// importExport gives the counts of what was imported, even if it then fails.
func (d Deps) importExport(req *serve.Request, in api.ImportInput, give func(api.Imported)) error {
	counts, err := archive.ImportSlack(req.Context, d.Store, req.Path(in.Path), func(channel string, done, total int) {
		req.Hintf("Importing %s (%d of %d)", channel, done+1, total)
		_ = req.Flush() // the import stops by its context if the client has gone
	})
	if err != nil && counts.Messages == 0 {
		return err
	}
	give(api.Imported{
		Spaces:    counts.Spaces,
		Messages:  counts.Messages,
		Replies:   counts.Replies,
		Reactions: counts.Reactions,
		Files:     counts.Files,
		Pins:      counts.Pins,
		Archived:  counts.Archived,
		Present:   counts.Present,
		Completed: counts.Completed,
		Skipped:   counts.Skipped,
		Broken:    append([]string{}, counts.Broken...), // JSON gives an empty list, and never null
	})
	if err == nil && counts.Lost > 0 {
		return errIncomplete
	}
	return err
}
