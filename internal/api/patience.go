package api

import (
	"errors"
	"net"
	"os"
	"time"
)

const (
	// pingTime is how long a daemon may take over a ping, which needs no work.
	pingTime = 10 * time.Second
	// silenceTime is how long a command that is not Slow may go without a word.
	silenceTime = 2 * time.Minute
	// The pause between two checks of a silent daemon grows from minCheckGap to
	// maxCheckGap, so that an idle watch costs next to nothing.
	minCheckGap = time.Second
	maxCheckGap = 30 * time.Second
)

// ErrNoAnswer says that a daemon runs, and does not answer.
var ErrNoAnswer = errors.New("the daemon does not answer, and may be suspended or stuck; `teamroom daemon stop` ends it")

// checkedReader reads from the daemon, and gives up on one that stays silent.
type checkedReader struct {
	conn net.Conn
	// check is called now and then during a silence, with its length. An error ends the read.
	check func(silent time.Duration) error
}

// Read adds up its waits and reads no clock, so that time for which this process
// was itself suspended is not held against the daemon.
func (r checkedReader) Read(p []byte) (int, error) {
	var silent time.Duration
	for {
		gap := min(max(silent/2, minCheckGap), maxCheckGap)
		if err := r.conn.SetReadDeadline(time.Now().Add(gap)); err != nil {
			return 0, err
		}
		n, err := r.conn.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		silent += gap
		if err := r.check(silent); err != nil {
			return 0, err
		}
	}
}
