package tui

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/tui/render"
	"teamroom/tui/viewer"
)

const (
	// The most cells of a picture in a conversation.
	pictureWidth, pictureHeight = 48, 10
	maxKept                     = 500
	// retryAfter is when what could not be fetched is asked for again.
	retryAfter = time.Minute
)

// media is the pictures and previews that have been asked for. An entry is empty
// until its answer comes.
type media struct {
	pictures map[api.PictureInput][]string
	previews map[string]api.LinkPreview
	// fetches lets only a few go at once.
	fetches chan struct{}
}

func (m *model) redraw() {
	for _, p := range m.panes() {
		p.Redraw()
	}
}

func (m *model) text(words string, width int) []string {
	if !m.graphemes {
		words = render.Apart(words)
	}
	return m.texts.Lines(words, width)
}

// fetch gets something for a cache, unless it has been asked for.
func fetch[Key comparable, Value []string | api.LinkPreview](m *model, cache *map[Key]Value, key Key, get func(context.Context, api.Client) (Value, error)) Value {
	value, asked := (*cache)[key]
	if asked {
		return value
	}
	if *cache == nil || len(*cache) > maxKept {
		*cache = map[Key]Value{}
	}
	if m.media.fetches == nil {
		m.media.fetches = make(chan struct{}, 4)
	}
	(*cache)[key] = value
	client, slots := m.quietly(), m.media.fetches
	m.link.aside(func(ctx context.Context) later {
		slots <- struct{}{}
		value, err := get(ctx, client)
		<-slots
		return func() {
			if (*cache)[key] = value; err != nil {
				m.after(retryAfter, func() { delete(*cache, key) })
			} else {
				m.redraw()
			}
		}
	})
	return value
}

func (m *model) preview(link string) api.LinkPreview {
	return fetch(m, &m.media.previews, link, func(ctx context.Context, client api.Client) (api.LinkPreview, error) {
		return api.Preview.Call(ctx, client, api.PreviewInput{Link: link, Unasked: true})
	})
}

func loadPicture(ctx context.Context, client api.Client, in api.PictureInput) (image.Image, error) {
	raw, err := api.Picture.Call(ctx, client, in)
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(raw))
}

func (m *model) picture(ref api.PictureRef, width int) []string {
	if !m.colours || m.ascii {
		return nil
	}
	in := api.PictureInput{PictureRef: ref, Width: min(width, pictureWidth), Height: 2 * pictureHeight, Unasked: true}
	return fetch(m, &m.media.pictures, in, func(ctx context.Context, client api.Client) ([]string, error) {
		picture, err := loadPicture(ctx, client, in)
		if err != nil {
			return nil, err
		}
		return render.HalfBlocks(picture), nil
	})
}

// view opens the viewer at a picture, and then finds the conversation's others.
func (m *model) view(ref api.PictureRef) {
	v := &viewer.Model{Theme: m.kit.Theme, Pictures: []api.PictureRef{ref}, Turned: m.turnPicture}
	v.Closed = func() { m.wipe(v) }
	m.overlays = append(m.overlays, v)
	m.raw(viewer.Query(m.getenv("TMUX") != ""))
	m.turnPicture()
	client, release := m.client(), m.hold()
	m.link.aside(func(ctx context.Context) later {
		all, _ := api.Pictures.List(ctx, client, client.Here)
		slices.Reverse(all)
		return func() {
			if release(); slices.Contains(all, ref) {
				v.Pictures, v.At = all, slices.Index(all, ref)
			}
		}
	})
}

// wipe takes off the screen a picture that was drawn behind the renderer's back.
func (m *model) wipe(v *viewer.Model) {
	if v.Drawing.Sequence != "" {
		m.raw(m.graphics.Erase())
		m.cmds = append(m.cmds, tea.ClearScreen)
	}
	v.Drawing = viewer.Drawing{}
}

// turnPicture has the viewer, if it is open, fetch its picture at the screen's size.
func (m *model) turnPicture() {
	v, open := m.top().(*viewer.Model)
	if !open {
		return
	}
	m.wipe(v)
	v.Note = "Fetching…"
	wanted := func() api.PictureInput {
		size := m.graphics.Pixels(m.width, m.height-2)
		return api.PictureInput{PictureRef: v.Pictures[v.At], Width: size.X, Height: size.Y}
	}
	in, graphics, client := wanted(), m.graphics, m.client()
	current := func() bool { return m.top() == overlay(v) && wanted() == in && graphics == m.graphics }
	m.link.aside(func(ctx context.Context) later {
		var drawing viewer.Drawing
		picture, err := loadPicture(ctx, client, in)
		if err == nil {
			drawing, err = graphics.Draw(picture)
		}
		return func() {
			if !current() {
				return
			}
			if v.Drawing, v.Note = drawing, ""; err != nil {
				v.Note = "This cannot be shown: " + err.Error()
			}
			// After the frame that clears its place.
			m.after(40*time.Millisecond, func() {
				if current() && drawing.Sequence != "" {
					m.raw(drawing.Sequence)
				}
			})
		}
	})
}
