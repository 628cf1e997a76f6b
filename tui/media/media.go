// Package media prepares, off the update loop, what is slow to draw or to fetch.
//
// Library gives a conversation its texts, pictures and links' previews. It answers at once
// with what it has, and asks for a redraw when it has more. Gallery runs the picture viewer.
package media

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"time"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

const (
	// The most cells of a picture in a conversation.
	pictureWidth, pictureHeight = 48, 10
	maxCached                   = 500
	maxFetches                  = 4
	// retryAfter is when what could not be fetched is asked for again.
	retryAfter = time.Minute
)

// Screen says what the terminal can draw.
type Screen interface {
	JoinsEmoji() bool
	ShowsPictures() bool
}

// Deps is what a Library uses.
type Deps struct {
	State  *state.State
	Loop   *loop.Loop
	Link   *link.Link
	Screen Screen
	// Redraw is called when something that was asked for has come.
	Redraw func()
}

// Library is the texts, pictures and previews that have been asked for. An entry is empty until its answer comes.
type Library struct {
	Deps
	texts    *render.Press
	pictures map[api.PictureInput][]string
	previews map[string]api.LinkPreview
	// fetching has an element for each fetch that is going on.
	fetching chan struct{}
}

// New returns an empty library.
func New(deps Deps) *Library {
	return &Library{
		Deps:     deps,
		texts:    &render.Press{Done: func() { deps.Loop.Post(deps.Redraw) }},
		pictures: map[api.PictureInput][]string{},
		previews: map[string]api.LinkPreview{},
		fetching: make(chan struct{}, maxFetches),
	}
}

// Text returns the lines of a text in Markdown.
func (l *Library) Text(markdown string, width int) []string {
	if !l.Screen.JoinsEmoji() {
		markdown = render.Apart(markdown)
	}
	return l.texts.Lines(&l.State.Theme, markdown, width)
}

// Preview returns what a link's page says of itself.
func (l *Library) Preview(address string) api.LinkPreview {
	return fetch(l, l.previews, address, func(ctx context.Context, client api.Client) (api.LinkPreview, error) {
		return api.Preview.Call(ctx, client, api.PreviewInput{Link: address, Unasked: true})
	})
}

// Picture returns the lines of a small picture.
func (l *Library) Picture(ref api.PictureRef, width int) []string {
	if !l.Screen.ShowsPictures() {
		return nil
	}
	in := api.PictureInput{PictureRef: ref, Width: min(width, pictureWidth), Height: 2 * pictureHeight, Unasked: true}
	return fetch(l, l.pictures, in, func(ctx context.Context, client api.Client) ([]string, error) {
		picture, err := loadPicture(ctx, client, in)
		if err != nil {
			return nil, err
		}
		return render.HalfBlocks(picture), nil
	})
}

// getter asks the daemon for a value. It runs off the update loop.
type getter[Value any] func(context.Context, api.Client) (Value, error)

// fetch returns what a cache has for a key. The first time, it starts to get that.
func fetch[Key comparable, Value any](l *Library, cache map[Key]Value, key Key, get getter[Value]) Value {
	cached, asked := cache[key]
	if asked {
		return cached
	}
	if len(cache) > maxCached {
		clear(cache)
	}
	cache[key] = cached
	client := l.Link.BackgroundClient()
	l.Link.Aside(func(ctx context.Context) loop.Step {
		l.fetching <- struct{}{}
		value, err := get(ctx, client)
		<-l.fetching
		return func() {
			cache[key] = value
			if err != nil {
				l.Loop.After(retryAfter, func() { delete(cache, key) })
				return
			}
			l.Redraw()
		}
	})
	return cached
}

func loadPicture(ctx context.Context, client api.Client, in api.PictureInput) (image.Image, error) {
	raw, err := api.Picture.Call(ctx, client, in)
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(raw))
}
