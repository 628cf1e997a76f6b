package files

import (
	"bytes"
	"errors"
	"image"
	"io"
	"os"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/compose"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxUnaskedSize is the largest picture that is fetched only for coming into view.
	maxUnaskedSize = 10 << 20
	// maxSide is the most pixels that a client may ask for on each side.
	maxSide = 4000
	// maxBrowsed is how many messages' pictures the viewer steps through.
	maxBrowsed = 500
)

// picture returns a picture that is scaled to fit a size.
func (d Deps) picture(req *serve.Request, in api.PictureInput) ([]byte, error) {
	open := d.openAttached
	if in.GIF != "" {
		open = d.openGIF
	}
	source, err := open(req, in)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return blob.Scale(source, image.Pt(min(in.Width, maxSide), min(in.Height, maxSide)))
}

func (d Deps) openGIF(req *serve.Request, in api.PictureInput) (io.ReadCloser, error) {
	if in.Unasked && !d.Settings.Config().Previews {
		return nil, errNoPreviews
	}
	gif, err := d.Web.Download(req.Context, in.GIF)
	return io.NopCloser(bytes.NewReader(gif)), err
}

func (d Deps) openAttached(req *serve.Request, in api.PictureInput) (io.ReadCloser, error) {
	message, err := compose.ReadUndeleted(d.Store, in.Message.String())
	if err != nil {
		return nil, err
	}
	if in.Unasked && d.isLargeAndAbsent(message, in.File) {
		return nil, errors.New("it is large, and is fetched when it is opened")
	}
	path, err := d.Attachments.Fetch(req, message, in.File)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (d Deps) isLargeAndAbsent(message talk.Message, index int) bool {
	if index < 0 || index >= len(message.Files) {
		return false
	}
	file := message.Files[index]
	return file.Size > maxUnaskedSize && !d.Attachments.Files.Has(message.Device, file)
}

// listPictures returns those of a space, the newest first.
func (d Deps) listPictures(_ *serve.Request, in api.Place) (pictures []api.PictureRef, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		query, err := search.Parse(tx, "has:picture")
		if err != nil {
			return err
		}
		query.In = []room.SpaceID{in.Space}
		for _, hit := range d.Search.Find(tx, query, maxBrowsed) {
			ofMessage := rows.Message(tx, hit.Message).Pictures()
			slices.Reverse(ofMessage)
			pictures = append(pictures, ofMessage...)
		}
		return nil
	})
	return pictures, err
}
