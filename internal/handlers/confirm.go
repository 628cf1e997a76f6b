package handlers

import (
	"fmt"

	"teamroom/internal/api"
)

// confirm fails with a question, unless the caller has said yes to that very one.
// Within a transaction it comes after the writes, so that only what would work is asked.
func (c *call) confirm(format string, args ...any) error {
	return c.confirmShown(fmt.Sprintf(format, args...))
}

// confirmShown is confirm for a question about a preview, which is given as
// hints. If the preview has changed by the time of the yes, it is asked again.
func (c *call) confirmShown(question string, preview ...string) error {
	id := api.NewQuestionID(question, preview...)
	if c.Agreed(id) {
		return nil
	}
	for _, part := range preview {
		c.hint("%s\n", part)
	}
	return api.Question{ID: id, Text: question}
}
