package conversation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
)

// This file draws what people add to a message: reactions, and votes in its poll.

const (
	// maxNames is how many people are named for one reaction or answer.
	maxNames = 3
	// maxEmojiName is the most columns of a reaction that has only a name, as one from Slack may.
	maxEmojiName = 24
	barWidth     = 12
)

// names lists some people within a width, you first. Where not even one name fits, it gives their number.
func (p *painter) names(people []string, width int) string {
	if index := slices.Index(people, p.you); index >= 0 {
		people = slices.Concat([]string{"you"}, people[:index], people[index+1:])
	}
	for shown := min(len(people), maxNames); shown > 0; shown-- {
		list := text.Line(strings.Join(people[:shown], ", "))
		if shown < len(people) {
			list += fmt.Sprintf(" +%d", len(people)-shown)
		}
		if ansi.StringWidth(list) <= width {
			return list
		}
	}
	return strconv.Itoa(len(people))
}

func (p *painter) reactions(message api.Message, width int) (lines []string) {
	const gap = "   "
	for _, emoji := range message.Emojis() {
		people := message.Reactions[emoji]
		style := p.kit.Theme.Dim
		if slices.Contains(people, p.you) {
			style = p.kit.Theme.Accent
		}
		chip := text.Clip(text.Emojize(emoji), maxEmojiName) + " "
		chip += style.Paint(p.names(people, width-ansi.StringWidth(chip)))
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+gap+chip) <= width {
			lines[last] += gap + chip
		} else {
			lines = append(lines, chip)
		}
	}
	return lines[:min(len(lines), foldTo)]
}

func (p *painter) poll(message api.Message, width int) (lines []string) {
	if message.Poll == nil {
		return nil
	}
	// margins is the columns of an answer's line that are neither its words nor its bar.
	const margins = 7
	th := &p.kit.Theme
	total, widest := 0, 0
	for _, option := range message.Poll.Options {
		total += len(option.Votes)
		widest = max(widest, ansi.StringWidth(text.Line(option.Text)))
	}
	for _, option := range message.Poll.Options {
		mark := "  "
		if slices.Contains(option.Votes, p.you) {
			mark = th.Accent.Paint("✓ ")
		}
		filled := (len(option.Votes)*barWidth + total/2) / max(total, 1)
		bar := th.Accent.Paint(strings.Repeat("█", filled)) + th.Border.Paint(strings.Repeat("░", barWidth-filled))
		line := fmt.Sprint(mark, render.Fit(text.Line(option.Text), min(widest, width-barWidth-margins)), " ", bar, " ", len(option.Votes))
		lines = append(lines, p.withVoters(line, option.Votes, width)...)
	}
	how := "one vote each"
	if message.Poll.Multi {
		how = "choose any"
	}
	hint := packParts([]string{how, "to vote: " + p.keysTo(keymap.OpenLink)}, width)
	return append(lines, render.Painted(th.Dim, hint)...)
}

// withVoters names who chose an answer: beside its line, or under it if there is no room.
func (p *painter) withVoters(line string, voters []string, width int) []string {
	const indent = "    "
	if len(voters) == 0 {
		return []string{line}
	}
	names := p.kit.Theme.Dim.Paint(p.names(voters, width-len(indent)))
	if beside := line + "  " + names; ansi.StringWidth(beside) <= width {
		return []string{beside}
	}
	return []string{line, indent + names}
}
