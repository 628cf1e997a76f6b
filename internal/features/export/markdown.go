package export

import (
	"fmt"
	"path/filepath"
	"strings"

	"teamroom/internal/base/text"
)

// markdownOf returns a message's entry in the Markdown file. A reply is a quotation.
func markdownOf(message exportedMessage) string {
	var entry strings.Builder
	fmt.Fprintf(&entry, "**%s** %s", message.Author, message.Time.Local().Format("2006-01-02 15:04"))
	if message.ImportedBy != "" {
		fmt.Fprintf(&entry, " (imported by %s)", message.ImportedBy)
	}
	entry.WriteString("\n\n" + message.Text)
	if message.Deleted && message.Text == "" {
		entry.WriteString("*(deleted)*")
	}

	for _, path := range message.Paths {
		fmt.Fprintf(&entry, "\n\n[%s](<%s>)", filepath.Base(path), path)
	}
	if message.Poll != nil {
		for _, answer := range message.Poll.Options {
			fmt.Fprintf(&entry, "\n- %s: %s", answer.Text, text.Count(len(answer.Votes), "vote", "votes"))
		}
	}
	for _, emoji := range message.Emojis() {
		fmt.Fprintf(&entry, "\n\n%s %s", emoji, strings.Join(message.Reactions[emoji], ", "))
	}

	if message.Thread.IsZero() {
		return text.Clean(entry.String())
	}
	return text.Clean("> " + strings.ReplaceAll(entry.String(), "\n", "\n> "))
}
