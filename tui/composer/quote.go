package composer

import (
	"errors"
	"strings"

	"teamroom/internal/api"
)

// Quote adds a quotation of a message to the end of the field, and leaves the cursor under it.
func Quote(c *Composer, message api.Message) {
	if message.Deleted {
		c.Notice.Fail(errors.New("that message was deleted"))
		return
	}
	written := strings.TrimRight(c.field.Text(), " \n")
	c.replace(written)
	// A fence in the quotation would end an open block, and what follows it would count as your own words.
	if c.field.InCode() {
		c.insert("\n```")
	}
	if written != "" {
		c.insert("\n\n")
	}
	c.insert(message.Quotation())
}
