package mailbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var errBadReply = errors.New("the mailbox sent a malformed reply")

// Files is the attachments on this machine.
type Files interface {
	// Read returns some of a file, if it is here.
	Read(writer room.DeviceID, f room.File, offset int64, size int) []byte
	// Keep stores a copy of a message's file, whose size and hash have been checked.
	Keep(ctx context.Context, m talk.Message, index int, data []byte) error
	// IsFull reports whether no more is to come unasked.
	IsFull() bool
}

// Link is what a Client needs of this machine and of its connection to the mailbox.
type Link struct {
	Store    *store.Store
	Identity Identity
	Files    Files
	Log      *slog.Logger
	// Mailbox is the machine at the other end, and Ask sends it a request.
	Mailbox room.DeviceID
	Ask     func(context.Context, Request) (Reply, error)
	// Connected returns when this machine's own connection to a device began, or zero if it has none.
	Connected func(room.DeviceID) time.Time
}

// Client leaves and collects mail over one connection to the mailbox. It works in small steps, so that a new message
// overtakes a file, and so that a test can decide what happens between any two.
type Client struct {
	link Link
	// version is what sender and collector were begun under. They begin again when it changes.
	version   version
	sender    *sender
	collector *collector
}

// NewClient returns one that has done nothing yet.
func NewClient(link Link) *Client { return &Client{link: link} }

// Progress is what a step leaves to do.
type Progress struct {
	// More says that another step has work at once.
	More bool
	// Moved says that the step moved a piece of a file.
	Moved bool
	// Collecting says that there may be more messages for this machine in the mailbox.
	Collecting bool
	// Due is when there will be work again, if nothing happens first.
	Due time.Time
}

// Notify says that the mailbox has news for this machine.
func (c *Client) Notify() {
	if c.sender != nil {
		c.collector.hasNews = true
		c.sender.retryRefused()
	}
}

// Sizes is those of some letters.
type Sizes []int64

// Fit reports whether one of the letters may hold a file of some size.
func (s Sizes) Fit(fileSize int64) bool {
	return slices.ContainsFunc(s, func(size int64) bool { return fits(size, fileSize) })
}

// Uncollected returns the sizes of the large letters that the mailbox is known to hold for this machine.
func (c *Client) Uncollected() (sizes Sizes) {
	if c.collector == nil {
		return nil
	}
	for _, large := range c.collector.large {
		sizes = append(sizes, large.Size)
	}
	return sizes
}

// Limits says which files a step may move.
type Limits struct {
	// Piece is the most bytes of one.
	Piece int
	// InCall holds all files, and NoRoom those for this machine, but for one of the size of Opened, which somebody waits for.
	InCall, NoRoom bool
	Opened         int64
}

// Step does the most urgent piece of work.
func (c *Client) Step(ctx context.Context, limits Limits) (Progress, error) {
	var now version
	var isUsable bool
	err := c.link.Store.View(func(tx *store.Tx) error {
		now = versionOf(tx)
		isUsable = Current(tx).Device == c.link.Mailbox && mayUse(tx, tx.Device())
		return nil
	})
	if err != nil || !isUsable {
		c.sender, c.collector = nil, nil
		return Progress{}, err
	}
	if c.sender == nil || now != c.version {
		return Progress{More: true, Collecting: true}, c.begin(ctx, now)
	}
	// Collecting comes first. A letter that has gone from the mailbox has its receipt there, and is then not left again.
	if c.collector.hasNews {
		return Progress{More: true, Collecting: true}, c.collector.collectSmall(ctx)
	}
	worked, due, err := c.sender.leaveEvents(ctx)
	if err != nil || worked {
		return Progress{More: worked}, err
	}
	if next := c.collector.nextLarge(limits); next >= 0 {
		return Progress{More: true, Moved: true}, c.collector.collectLarge(ctx, next, limits.Piece)
	}
	if limits.InCall {
		return Progress{Due: due}, nil
	}
	if c.sender.upload != nil {
		return Progress{More: true, Moved: true}, c.sender.continueUpload(ctx, limits.Piece)
	}
	worked, fileDue, err := c.sender.beginUpload()
	return Progress{More: worked, Due: earliest(due, fileDue)}, err
}

func (c *Client) begin(ctx context.Context, now version) error {
	sender, err := newSender(ctx, c.link, c.sender)
	if err != nil {
		return err
	}
	c.version, c.sender, c.collector = now, sender, newCollector(c.link, c.collector)
	return nil
}

// earliest returns the first of two times, of which zero is never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
