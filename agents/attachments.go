package agents

import (
	"bytes"
	"context"
	"image"
	"os"
	"path"
	"regexp"
	"time"

	"teamroom/agents/worktree"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// DiffFile is the name under which an answer has all that its branch changes.
const DiffFile = "changes.diff"

const (
	maxAttached, maxAttachedSize = 5, 20 << 20
	// pictureSide is about the most pixels that models take without scaling down.
	pictureSide = 1500
	fetchTime   = time.Minute
)

var document = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp|svg|pdf|docx|xlsx|pptx|csv|md)$`)

// pictures returns the request's pictures as PNGs. The prompt names all its
// files, so the agent can say that one did not come.
func (t *turn) pictures(ctx context.Context) (all [][]byte) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	m, _ := store.Read(t.agents.store, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, t.ask.ID); return m })
	for i, f := range m.Files {
		if f.Width == 0 || f.Size > maxAttachedSize || len(all) == maxAttached {
			continue
		}
		kept, err := t.agents.files.Fetch(ctx, m, i, func(int64) {})
		var picture []byte
		if err == nil {
			picture, err = os.ReadFile(kept)
		}
		if err == nil {
			picture, err = blob.Scale(bytes.NewReader(picture), image.Pt(pictureSide, pictureSide))
		}
		if err != nil {
			t.logf("%s was left out: %v", f.Name, err)
			continue
		}
		all = append(all, picture)
	}
	return all
}

// attach returns the branch's diff, and the pictures and documents that the turn
// added. They are read from the commit, so a link among them leads nowhere.
func (t *turn) attach(ctx context.Context, tree worktree.Tree, since string) (files []room.File) {
	g := t.agents.machine.git
	add := func(name string, content []byte, err error) {
		var f room.File
		if err == nil {
			f, err = t.agents.files.Add(t.agents.store.Device(), name, bytes.NewReader(content))
		}
		if err != nil {
			t.logf("%s was not attached: %v", name, err)
			return
		}
		files = append(files, f)
	}
	diff, err := tree.Diff(ctx, g, maxAttachedSize)
	add(DiffFile, diff, err)
	for _, name := range tree.Added(ctx, g, since) {
		if document.MatchString(name) && len(files) <= maxAttached {
			content, err := tree.Read(ctx, g, name, maxAttachedSize)
			add(path.Base(name), content, err)
		}
	}
	return files
}
