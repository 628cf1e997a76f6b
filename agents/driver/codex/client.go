package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"sync"

	"teamroom/agents/driver"
)

// client exchanges lines with a running app-server. The id of each of its requests is that request's method.
type client struct {
	child *driver.Child
	lines <-chan []byte
	// onRequest, if set, takes the requests that Codex makes while await waits.
	onRequest func(received)

	mu sync.Mutex
	// written is closed once the newest line has been written.
	written chan struct{}
}

// send writes a line after all earlier ones. It does not wait, as Codex may not read while its own output waits to be read.
func (c *client) send(line sent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier := c.written
	written := make(chan struct{})
	c.written = written
	go func() {
		defer close(written)
		if earlier != nil {
			<-earlier
		}
		driver.Send(c.child, line)
	}()
}

func (c *client) call(method string, p params) { c.callAs(method, method, p) }

// callAs is call for a request whose response must be told from others of its method.
func (c *client) callAs(id, method string, p params) {
	c.send(sent{ID: []byte(strconv.Quote(id)), Method: method, Params: &p})
}

// await makes a request while no turn runs, and returns its result. It skips the notifications that come meanwhile.
func (c *client) await(ctx context.Context, method string, p params) (result, error) {
	if ctx.Err() != nil {
		return result{}, context.Cause(ctx)
	}
	c.call(method, p)
	for raw := range c.lines {
		line := decode(raw)
		switch {
		case line.isRequest() && c.onRequest != nil:
			c.onRequest(line)
		case line.respondsTo() != method:
		case line.Error != nil:
			return result{}, requestFailure(method, *line.Error)
		default:
			return line.Result, nil
		}
	}
	return result{}, fmt.Errorf("%s: %w", method, io.EOF)
}

func (c *client) initialize(ctx context.Context) error {
	hello := params{Client: map[string]string{"name": "teamroom", "version": "1"}, Capabilities: map[string]bool{"experimentalApi": true}}
	if _, err := c.await(ctx, "initialize", hello); err != nil {
		return err
	}
	c.send(sent{Method: "initialized"})
	return nil
}

func decode(raw []byte) received {
	var line received
	_ = json.Unmarshal(raw, &line) // other messages use these names otherwise
	return line
}
