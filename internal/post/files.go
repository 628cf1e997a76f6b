package post

import (
	"errors"
	"os"
	"path/filepath"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Attachments takes in the files that a caller attaches, and fetches those of a team's messages.
type Attachments struct {
	Store *store.Store
	Files *blob.Files
	// Guard refuses files that hold the owner's secrets.
	Guard blob.Guard
}

// Open opens a file that the caller wants to attach.
func (a Attachments) Open(req *serve.Request, typed string) (*os.File, error) {
	if a.Files.Staged(typed) {
		return os.Open(typed)
	}
	file, err := a.Guard.Open(req.Path(typed))
	switch {
	case errors.Is(err, blob.ErrNoFile):
		return nil, api.Error{Code: api.CodeNoFile, Err: err}
	case errors.Is(err, blob.ErrNotRegular):
		return nil, api.Error{Code: api.CodeNotRegular, Err: err}
	}
	return file, err
}

// Add copies a file in, so that its path is not needed again.
func (a Attachments) Add(req *serve.Request, typed string) (room.File, error) {
	file, err := a.Open(req, typed)
	if err != nil {
		return room.File{}, err
	}
	defer file.Close()
	return a.Files.Add(a.Store.Device(), filepath.Base(req.Path(typed)), file)
}

// Fetch returns the path of one of a message's files, and tells the caller how the transfer goes.
func (a Attachments) Fetch(req *serve.Request, message talk.Message, index int) (string, error) {
	if index < 0 || index >= len(message.Files) {
		return "", errors.New("that message has no such file")
	}
	file := message.Files[index]
	return a.Files.Fetch(req.Context, message, index, func(arrived int64) {
		req.Progressf("%s: %s of %s", blob.SafeName(file.Name), text.Size(arrived), text.Size(file.Size))
	})
}

// ReadText fetches one of a message's files, and returns what it holds.
func (a Attachments) ReadText(req *serve.Request, message talk.Message, index int) (string, error) {
	path, err := a.Fetch(req, message, index)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

// Copy makes a copy of one of a message's files, for another message.
func (a Attachments) Copy(req *serve.Request, message talk.Message, index int) (room.File, error) {
	path, err := a.Fetch(req, message, index)
	if err != nil {
		return room.File{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return room.File{}, err
	}
	defer file.Close()
	return a.Files.Add(a.Store.Device(), message.Files[index].Name, file)
}

// Discard removes copies that no message will have.
func (a Attachments) Discard(files []room.File) { a.Files.Remove(a.Store.Device(), files...) }
