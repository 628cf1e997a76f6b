package agents

import (
	"bytes"
	"context"
	"image"
	"os"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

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
func (t *turn) pictures(ctx context.Context) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	m, err := store.Read(t.agents.store, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, t.Origin()); return m })
	if err != nil {
		return nil, err
	}
	var all [][]byte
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
	return all, nil
}

// DiffOf returns a branch's diff as a file, with its secrets masked. It fails if that is too large.
func (a *Agents) DiffOf(ctx context.Context, tree worktree.Tree) (room.File, error) {
	diff, err := tree.History().Diff(ctx, a.machine.git, maxAttachedSize)
	if err != nil {
		return room.File{}, err
	}
	return a.files.Add(a.store.Device(), DiffFile, strings.NewReader(maskDiff(a.machine.Secrets(), string(diff))))
}

// attach returns the branch's diff, the pictures and documents that the turn added,
// and the branch itself. It says under the answer which of them it could not attach.
func (t *turn) attach(ctx context.Context, tree worktree.Tree, since string) []room.File {
	var files []room.File
	var missing []string
	add := func(name string, f room.File, err error) {
		if err != nil {
			t.logf("%s was not attached: %v", name, err)
			missing = append(missing, name)
			return
		}
		files = append(files, f)
	}
	diff, err := t.agents.DiffOf(ctx, tree)
	add(DiffFile, diff, err)
	added, err := tree.History().Added(ctx, t.agents.machine.git, since)
	if err != nil {
		add("the new documents", room.File{}, err)
	}
	for _, name := range added {
		if (t.special || document.MatchString(name)) && len(files) <= maxAttached {
			f, err := t.documentOf(ctx, tree, name)
			add(name, f, err)
		}
	}
	bundle, err := t.agents.Pack(ctx, tree, tree.Base)
	add(BundleFile, bundle, err)
	t.notePaths("Not attached, as they are too large, encrypted or unreadable", missing)
	return files
}

// documentOf returns one of a branch's files. It is read from the commit, so a link leads nowhere.
func (t *turn) documentOf(ctx context.Context, tree worktree.Tree, name string) (room.File, error) {
	a := t.agents
	content, err := tree.History().Read(ctx, a.machine.git, name, maxAttachedSize)
	if err != nil {
		return room.File{}, err
	}
	if utf8.Valid(content) {
		content = []byte(t.secrets().MaskFile(string(content)))
	}
	return a.files.Add(a.store.Device(), path.Base(name), bytes.NewReader(content))
}

var gifLine = regexp.MustCompile(`(?m)^GIF: *(.{1,100})$`)

// withGIF puts a GIF's link in place of the first line that asks for one.
func (t *turn) withGIF(ctx context.Context, answer string) string {
	search, at := t.agents.machine.GIFs(), gifLine.FindStringSubmatchIndex(answer)
	if search == nil || at == nil {
		return answer
	}
	link, err := search(ctx, answer[at[2]:at[3]])
	if err != nil {
		t.logf("No GIF: %v", err)
		return answer
	}
	return answer[:at[0]] + link + answer[at[1]:]
}
