package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/post"
	"teamroom/internal/preview"
	"teamroom/internal/serve"
	"teamroom/room"
)

var errNoPreviews = errors.New("previews are off in your settings")

func (d Deps) preview(req *serve.Request, in api.PreviewInput) (api.LinkPreview, error) {
	if in.Unasked && !d.Settings.Config().Previews {
		return api.LinkPreview{}, errNoPreviews
	}
	page, err := d.Web.Page(req.Context, in.Link)
	return api.LinkPreview(page), err
}

// findGIFs returns at least one, or an error.
func (d Deps) findGIFs(ctx context.Context, query string) ([]preview.GIF, error) {
	gifs, err := d.Web.GIFs(ctx, d.GIFKey(), query)
	if err == nil && len(gifs) == 0 {
		return nil, fmt.Errorf("no GIF was found for %.40q", query)
	}
	return gifs, err
}

func (d Deps) sendGIF(req *serve.Request, in api.GIFInput) (api.Sent, error) {
	gifs, err := d.findGIFs(req.Context, in.Query)
	if err != nil {
		return api.Sent{}, err
	}
	return d.Sender.Post(req, post.Message{To: in.Where, Message: room.Message{Text: gifs[0].URL}})
}

func (d Deps) gifSheet(sheet *serve.Sheet) error {
	sheet.Title = "GIFs for " + sheet.Of
	sheet.Note = "Powered by KLIPY"
	gifs, err := d.findGIFs(sheet.Request.Context, sheet.Of)
	if err != nil {
		return err
	}
	for _, gif := range gifs {
		sheet.Row(cmp.Or(gif.Title, "GIF"), "send", api.Say.Action(api.SayInput{Text: gif.URL}))
	}
	return nil
}
