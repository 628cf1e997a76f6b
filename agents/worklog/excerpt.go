package worklog

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
)

// hiddenLead is how many bytes an excerpt holds before the end that it shows, to know a secret that began there.
const hiddenLead = 256

// excerpt is a text, or the start and the end of a long one.
type excerpt struct {
	// start is all of the text if end is empty.
	start, end string
	// size is that of the whole text.
	size int
}

func excerptOf(whole string) excerpt { return excerpt{start: whole, size: len(whole)} }

// held is how many bytes of the text the excerpt has.
func (e excerpt) held() int { return len(e.start) + len(e.end) }

// within returns an excerpt that shows about size bytes at most.
func (e excerpt) within(size int) excerpt {
	if e.held() <= size+hiddenLead {
		return e
	}
	end := e.end
	if end == "" {
		end = e.start
	}
	// The copies let go of the long text's memory.
	return excerpt{start: strings.Clone(text.Head(e.start, size/2)), end: strings.Clone(text.Tail(end, size/2+hiddenLead)), size: e.size}
}

// masked returns the text with a line for what was cut. It also masks a secret of which the cut has left a part.
func (e excerpt) masked(secrets text.Secrets) string {
	if e.end == "" {
		return secrets.Mask(e.start)
	}
	shownEnd := len(e.end) - hiddenLead
	start := secrets.MaskEnd(e.start, len(e.start))
	// The line break keeps the text's last word from being taken for the start of a secret.
	end := strings.TrimSuffix(secrets.MaskEnd(e.end+"\n", shownEnd+1), "\n")
	cut := text.Size(int64(e.size - len(e.start) - shownEnd))
	return start + "\n[… " + cut + " cut …]\n" + end
}

// Plain returns a command's output as a terminal would have left it: with no colours, with only the last
// state of a line that was written over, and with nothing else that a terminal would act on.
func Plain(output string) string {
	var plain strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(output, "�")) {
		// An escape that is never closed takes no more than its own line with it.
		line = strings.TrimRight(ansi.Strip(strings.TrimSuffix(line, "\n")), "\r")
		plain.WriteString(line[strings.LastIndexByte(line, '\r')+1:])
		plain.WriteByte('\n')
	}
	return text.Clean(strings.TrimRight(plain.String(), "\n"))
}
