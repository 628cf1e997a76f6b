package handlers

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/preview"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// unaskedSize is the largest picture that is fetched only for coming into view.
	unaskedSize = 10 << 20
	maxSide     = 4000 // pixels that a client may ask for
)

func (s *Server) fileCommands() {
	stream(s, api.Get, get)
	one(s, api.Attachable, func(c *call, in api.FileInput) (api.SavedFile, error) {
		file, err := c.openAttachment(in.File)
		if err != nil {
			return api.SavedFile{}, err
		}
		defer file.Close()
		drafts, err := store.Read(c.Store, personal.Drafts)
		if err != nil {
			return api.SavedFile{}, err
		}
		var keep []string
		for _, d := range drafts {
			keep = append(keep, d.Files...)
		}
		c.Files.Sweep(keep)
		path, size, err := c.Files.Stage(filepath.Base(c.path(in.File)), file)
		return api.SavedFile{Path: path, Size: size}, err
	})
	one(s, api.Picture, s.picture)
	list(s, api.Pictures, func(c *call, in api.Place) (refs []api.PictureRef, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			q, err := search.Parse(tx, "has:picture")
			q.In = []room.SpaceID{in.Space}
			for _, hit := range c.Search.Find(tx, q, 500) {
				for _, ref := range slices.Backward(messageRow(tx, hit.Message).Pictures()) {
					refs = append(refs, ref)
				}
			}
			return err
		})
		return refs, err
	})
	one(s, api.GIF, func(c *call, in api.GIFInput) (api.Sent, error) {
		gifs, err := c.gifs(in.Query)
		if err != nil {
			return api.Sent{}, err
		}
		return c.post(in.Where, room.Message{Text: gifs[0].URL}, nil)
	})
	one(s, api.Preview, func(c *call, in api.PreviewInput) (api.LinkPreview, error) {
		if in.Unasked && !c.teams.Settings.Config().Previews {
			return api.LinkPreview{}, errNoPreviews
		}
		page, err := c.teams.Web.Page(c.ctx, in.Link)
		return api.LinkPreview(page), err
	})
}

var errNoPreviews = errors.New("previews are off in your settings")

func (c *call) gifs(query string) ([]preview.GIF, error) {
	gifs, err := c.teams.Web.GIFs(c.ctx, c.teams.KlipyKey(), query)
	if err == nil && len(gifs) == 0 {
		err = fmt.Errorf("no GIF was found for %.40q", query)
	}
	return gifs, err
}

func (c *call) openAttachment(typed string) (*os.File, error) {
	if c.Files.Staged(typed) {
		return os.Open(typed)
	}
	file, err := blob.Guard{Home: c.teams.Env.Get("HOME"), State: c.teams.Home}.Open(c.path(typed))
	switch {
	case errors.Is(err, blob.ErrNoFile):
		return nil, api.Error{Code: api.CodeNoFile, Err: err}
	case errors.Is(err, blob.ErrNotRegular):
		return nil, api.Error{Code: api.CodeNotRegular, Err: err}
	}
	return file, err
}

// attach copies a file in, so that its path is not needed again.
func (c *call) attach(typed string) (room.File, error) {
	file, err := c.openAttachment(typed)
	if err != nil {
		return room.File{}, err
	}
	defer file.Close()
	return c.Files.Add(c.Store.Device(), filepath.Base(c.path(typed)), file)
}

// fetch returns the path of a message's file, and tells how the transfer goes.
func (c *call) fetch(m talk.Message, index int) (string, error) {
	if index < 0 || index >= len(m.Files) {
		return "", errors.New("that message has no such file")
	}
	f := m.Files[index]
	return c.Files.Fetch(c.ctx, m, index, func(have int64) {
		c.progress("%s: %s of %s", blob.SafeName(f.Name), text.Size(have), text.Size(f.Size))
	})
}

// copyOf attaches another message's file anew.
func (c *call) copyOf(m talk.Message, index int) (room.File, error) {
	path, err := c.fetch(m, index)
	if err != nil {
		return room.File{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return room.File{}, err
	}
	defer file.Close()
	return c.Files.Add(c.Store.Device(), m.Files[index].Name, file)
}

func get(c *call, in api.GetInput, give func(api.SavedFile)) error {
	m, err := c.message(in.ID)
	if err == nil && len(m.Files) == 0 {
		err = errors.New("that message has no files")
	}
	if in.Out == "" && !c.Here.Space.IsZero() {
		in.Out = c.teams.Settings.Config().Downloads
	}
	for i := 0; err == nil && i < len(m.Files); i++ {
		var path string
		if path, err = c.fetch(m, i); err == nil {
			path, err = blob.Save(path, c.path(in.Out), m.Files[i].Name)
		}
		if err == nil {
			give(api.SavedFile{Path: path, Size: m.Files[i].Size})
		}
	}
	return err
}

func (s *Server) picture(c *call, in api.PictureInput) ([]byte, error) {
	source, err := c.openPicture(in)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return blob.Scale(source, image.Pt(min(in.Width, maxSide), min(in.Height, maxSide)))
}

func (c *call) openPicture(in api.PictureInput) (io.ReadCloser, error) {
	if in.GIF != "" {
		if in.Unasked && !c.teams.Settings.Config().Previews {
			return nil, errNoPreviews
		}
		raw, err := c.teams.Web.Download(c.ctx, in.GIF)
		return io.NopCloser(bytes.NewReader(raw)), err
	}
	m, err := c.message(in.Message.String())
	if err != nil {
		return nil, err
	}
	if in.File >= 0 && in.File < len(m.Files) && in.Unasked && m.Files[in.File].Size > unaskedSize && !c.Files.Has(m.Device, m.Files[in.File]) {
		return nil, errors.New("it is large, and is fetched when it is opened")
	}
	path, err := c.fetch(m, in.File)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}
