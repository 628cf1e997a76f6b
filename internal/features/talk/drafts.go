package talk

import (
	"os"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// listDrafts ends with the conversation to open, which is where the owner was last.
func (d Deps) listDrafts(req *serve.Request, _ api.None) ([]api.Draft, error) {
	return store.Read(d.Store, func(tx *store.Tx) []api.Draft {
		var drafts []api.Draft
		for _, draft := range personal.Drafts(tx) {
			drafts = append(drafts, api.Draft{Place: api.Place(draft.Where), Text: draft.Text, Files: existingFiles(draft.Files)})
		}
		last := personal.LastOpen(tx)
		stillIn := slices.ContainsFunc(spaces.Mine(tx), func(space rules.Space) bool { return space.ID == last.Space })
		if !stillIn {
			last = talk.Where{Space: d.Places.Home(tx, req.Dir)}
		}
		return append(drafts, api.Draft{Place: api.Place(last), Open: true})
	})
}

func existingFiles(paths []string) []api.SavedFile {
	var files []api.SavedFile
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, api.SavedFile{Path: path, Size: info.Size()})
		}
	}
	return files
}

func (d Deps) keepDraft(_ *serve.Request, in api.Draft) error {
	draft := personal.Draft{Where: talk.Where(in.Place)}
	if !d.HoldsKey(in.Text) {
		draft.Text = in.Text
	}
	for _, file := range in.Files {
		draft.Files = append(draft.Files, file.Path)
	}
	return d.Store.Update(func(tx *store.Tx) error {
		if in.Open {
			personal.KeepOpen(tx, draft.Where)
		} else {
			personal.KeepDraft(tx, draft)
		}
		return nil
	})
}
