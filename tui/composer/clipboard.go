package composer

import (
	"context"
	"errors"
	"time"

	"teamroom/internal/api"
	"teamroom/tui/loop"
)

// maxPasteTime is how long the clipboard may take to answer. Keys wait for it, so that Enter sends the picture too.
const maxPasteTime = 5 * time.Second

// ErrRemoteClipboard refuses to paste over SSH, where the clipboard that could be read is another than the person's.
var ErrRemoteClipboard = errors.New("your clipboard cannot be read over SSH; paste text with your terminal, or use /attach")

// Pasted is a text from the clipboard, or the path of a file that has its picture.
type Pasted struct {
	Text, Picture string
}

// Clipboard gives use what is on the clipboard. A picture's file lasts only until use returns.
type Clipboard func(ctx context.Context, use func(Pasted) error) error

// pasteClipboard attaches the clipboard's picture, or pastes its text as the terminal would.
func (c *Composer) pasteClipboard() {
	client := c.Link.Client()
	if c.Clipboard == nil || client.Remote {
		c.Notice.Fail(ErrRemoteClipboard)
		return
	}
	editing := c.Editing()
	release := c.Loop.HoldInputFor(maxPasteTime)
	c.Link.Aside(func(ctx context.Context) loop.Step {
		ctx, cancel := context.WithTimeout(ctx, maxPasteTime)
		defer cancel()
		pasted := api.Draft{Place: client.Here}
		err := c.Clipboard(ctx, func(content Pasted) (err error) {
			switch {
			case content.Picture == "":
				pasted.Text = content.Text
			case editing:
				err = errors.New("a picture cannot be added to a message that has been sent")
			default:
				pasted.Files, err = stage(ctx, client, []string{content.Picture})
			}
			return err
		})
		return func() {
			release()
			c.takePasted(pasted, err)
		}
	})
}

func (c *Composer) takePasted(pasted api.Draft, err error) {
	switch {
	case err != nil:
		c.Notice.Fail(err)
	case pasted.Place != c.State.Place:
		c.GiveBack(pasted)
	case len(pasted.Files) > 0:
		c.takeFiles(pasted.Files, nil, "")
	default:
		c.Paste(pasted.Text)
	}
}
