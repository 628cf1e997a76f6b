// Package files has the commands and sheets for attachments, pictures, GIFs and previews of links.
// It also has small files fetched in the background.
package files

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/post"
	"teamroom/internal/preview"
	"teamroom/internal/serve"
	"teamroom/room/blob"
	"teamroom/room/compose"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store       *store.Store
	Search      *search.Index
	Settings    *settings.Settings
	Sender      post.Sender
	Attachments post.Attachments
	Web         *preview.Web
	// GIFKey returns the owner's key for the service that finds GIFs, if they have one.
	GIFKey  func() string
	Sources blob.Sources
	Log     *slog.Logger
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Stream(r, api.Get, d.save)
	serve.One(r, api.Attachable, d.stage)
	serve.One(r, api.Picture, d.picture)
	serve.List(r, api.Pictures, d.listPictures)
	serve.One(r, api.GIF, d.sendGIF)
	serve.One(r, api.Preview, d.preview)

	r.AddSheet(api.FileSheet, serve.Never, d.textSheet)
	r.AddSheet(api.FolderSheet, serve.Never, folderSheet)
	r.AddSheet(api.GIFSheet, serve.Never, d.gifSheet)
	r.Menu(api.OpenSheet).AddAt(40, "pictures and files", serve.InTx(d.addFiles))

	r.Completers.Add(string(api.OfFile), pathCompleter(func(os.DirEntry) bool { return true }))
	r.Completers.Add(string(api.OfFolder), pathCompleter(os.DirEntry.IsDir))
	r.AddFollower(d.Attachments.Files.Follower())
	d.addPrefetcher(r)
}

// save saves each of a message's files in a folder.
func (d Deps) save(req *serve.Request, in api.GetInput, give func(api.SavedFile)) error {
	message, err := compose.ReadUndeleted(d.Store, in.ID)
	if err != nil {
		return err
	}
	if len(message.Files) == 0 {
		return errors.New("that message has no files")
	}
	folder := in.Out
	fromTUI := !req.Here.Space.IsZero()
	if folder == "" && fromTUI {
		folder = d.Settings.Config().Downloads
	}
	for i, file := range message.Files {
		fetched, err := d.Attachments.Fetch(req, message, i)
		if err != nil {
			return err
		}
		saved, err := blob.Save(fetched, req.Path(folder), file.Name)
		if err != nil {
			return err
		}
		give(api.SavedFile{Path: saved, Size: file.Size})
	}
	return nil
}

// stage copies a file for a draft, so that it is sent as it was when it was attached.
func (d Deps) stage(req *serve.Request, in api.FileInput) (api.SavedFile, error) {
	file, err := d.Attachments.Open(req, in.File)
	if err != nil {
		return api.SavedFile{}, err
	}
	defer file.Close()

	drafts, err := store.Read(d.Store, personal.Drafts)
	if err != nil {
		return api.SavedFile{}, err
	}
	var inUse []string
	for _, draft := range drafts {
		inUse = append(inUse, draft.Files...)
	}
	d.Attachments.Files.Sweep(inUse)

	path, size, err := d.Attachments.Files.Stage(filepath.Base(req.Path(in.File)), file)
	return api.SavedFile{Path: path, Size: size}, err
}

// pathCompleter offers the wanted entries of a folder. It offers a hidden one only once its name is begun.
func pathCompleter(wanted func(os.DirEntry) bool) func(*serve.Request, string) ([]string, error) {
	return func(req *serve.Request, typed string) ([]string, error) {
		folder, start := filepath.Split(typed)
		entries, _ := os.ReadDir(req.Path(folder)) // a folder that is half typed has none
		var paths []string
		for _, entry := range entries {
			name := entry.Name()
			hidden := strings.HasPrefix(name, ".") && start == ""
			if hidden || !wanted(entry) || !strings.HasPrefix(name, start) {
				continue
			}
			if entry.IsDir() {
				name += "/"
			}
			paths = append(paths, folder+name)
		}
		return paths, nil
	}
}
