package composer

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/keymap"
	"teamroom/tui/palette"
	"teamroom/tui/picker"
	"teamroom/tui/prompt"
	"teamroom/tui/slash"
	"teamroom/tui/state"
)

const (
	// maxSuggested is the most rows over the field.
	maxSuggested = 8
	// rowMargin is the columns of a row that its label cannot have.
	rowMargin = 3
)

// Suggestions is the rows over the field, of what the word before the cursor may become.
type Suggestions struct {
	state    *state.State
	composer *Composer
	catalog  *slash.Catalog
	palette  *palette.Palette
	prompter *prompt.Prompter
	paths    *lookup[api.PathQuery, []string]
	commands *lookup[api.MessageText, api.OwnCommands]
	offer    offer
}

// offer is the suggestions for one content of the field.
type offer struct {
	// content is what the offer is for. It is zero if the offer must be made again.
	content fieldContent
	// typed is what a row's Fill takes the place of.
	typed string
	rows  []picker.Row
	// pathRows is how many of the last rows are the project's paths.
	pathRows int
	// usages says how the command that is being typed goes.
	usages []string
	// asksPaths and asksCommands say which lookup the rows are from, in part.
	asksPaths, asksCommands bool
	// afterLookup, if set, does what a key asked for before the rows had come.
	afterLookup func()
	// at is the row under the cursor, and moved says that an arrow put it there.
	at    int
	moved bool
	// dismissed says that Esc has put the offer away.
	dismissed bool
}

// fieldContent is the field's whole text, and the cursor's line up to the cursor.
type fieldContent struct {
	whole, before string
	// known is false only in the zero value.
	known bool
}

// NewSuggestions returns the suggestions for a composer's field.
func NewSuggestions(composer *Composer, commands *palette.Palette, prompter *prompt.Prompter) *Suggestions {
	s := &Suggestions{state: composer.State, composer: composer, catalog: composer.Catalog, palette: commands, prompter: prompter}
	s.paths = newLookup(composer, api.ProjectPaths, s.takeAnswer)
	s.commands = newLookup(composer, api.AgentCommands, s.takeAnswer)
	return s
}

// nameAtEnd is a word that begins with the sign of a person, a space, a snippet or an emoji.
var nameAtEnd = lazyregexp.New(`(?:^|[\s(,])(@[\pL\pN_·.-]*|#[\pL\pN_-]*|;[\pL\pN_-]*|:[a-z0-9_+-]{2,})$`)

// lineEnd returns the last words of a line, which are all that a name or a path at its end can be in.
func lineEnd(line string) string {
	const longestWord = 1024
	if len(line) <= longestWord {
		return line
	}
	end := line[len(line)-longestWord:]
	gap := strings.IndexAny(end, " \t(,")
	if gap < 0 {
		return ""
	}
	return end[gap:]
}

// Refresh brings the suggestions in line with the field.
func (s *Suggestions) Refresh() {
	var before, whole string
	if s.state.Focus == state.OnField {
		before = s.composer.field.BeforeCursor()
		whole = s.composer.field.Text()
	}
	content := fieldContent{whole: whole, before: before, known: true}
	if content == s.offer.content {
		return
	}
	s.offer = offer{content: content}
	onFirstLine := strings.HasPrefix(whole, before) && !s.composer.Editing()
	switch {
	case onFirstLine && strings.HasPrefix(before, "/"):
		s.offerForCommand(before)
	case onFirstLine && s.offerCommandsAfterName(before):
	default:
		s.offerNames(before)
		s.offerPaths(before)
	}
	if !s.offer.asksPaths {
		s.paths.reset()
	}
	if !s.offer.asksCommands {
		s.commands.reset()
	}
}

// takeAnswer makes the offer again with what the daemon has sent. The cursor stays on a row that an arrow has chosen.
func (s *Suggestions) takeAnswer() {
	earlier := s.offer
	s.offer.content = fieldContent{}
	s.Refresh()
	if s.offer.content != earlier.content {
		return
	}
	s.offer.dismissed = earlier.dismissed
	if earlier.moved {
		at := slices.IndexFunc(s.offer.rows, func(row picker.Row) bool { return row.Label == earlier.rows[earlier.at].Label })
		s.offer.at = max(0, at)
		s.offer.moved = at >= 0
	}
	if earlier.afterLookup != nil {
		earlier.afterLookup()
	}
}

// offerNames offers what the name at the end of a line may be, and reports whether the line ends in one.
func (s *Suggestions) offerNames(line string) bool {
	// An emoji after a plus at the start is a reaction.
	if strings.HasPrefix(line, "+:") {
		line = line[1:]
	}
	match := nameAtEnd.FindStringSubmatch(lineEnd(line))
	if match == nil {
		return false
	}
	s.offer.typed = match[1]
	s.offer.rows = nameRows(s.state, match[1])
	return true
}

// offerForCommand offers the palette while a command's name is typed, and then what completes its arguments.
func (s *Suggestions) offerForCommand(line string) {
	command, rest, known := s.catalog.Find(line)
	inArguments := known && rest != ""
	if inArguments {
		s.offer.usages = s.catalog.Usages(command, rest)
	}
	// An agent's command takes text, as does a line that begins with a path.
	if !known && pathAtEnd.MatchString(lineEnd(line)) {
		s.offerNames(line)
		s.offerPaths(line)
		return
	}
	if !inArguments || s.palette.NamesAction(line) {
		s.offer.typed = line
		s.offer.rows = s.palette.Rows(line[1:], s.composer.replace)
		s.offerCommandsOfThread(line)
		return
	}
	// With a letter added, a space at the end counts as the start of the next argument.
	subject := command.SubjectAt(len(strings.Fields(rest+"x")) - 1)
	isName := s.offerNames(line)
	if subject == api.OfAgent && strings.HasPrefix(s.offer.typed, "@") {
		s.offer.rows = slices.DeleteFunc(s.offer.rows, func(row picker.Row) bool { return !namesAgents(row.Label) })
	}
	if subject == "" {
		s.offerPaths(line)
	}
	if isName || s.offer.asksPaths {
		return
	}
	if subject == api.OfApproval || subject == api.OfMessage {
		return
	}
	lastWord := rest[strings.LastIndex(rest, " ")+1:]
	begun, options := s.prompter.Complete(subject, lastWord, func() { s.offer.content = fieldContent{} })
	s.offer.typed = begun
	for _, option := range options {
		// No space follows a folder, so that its files can be completed next.
		s.offer.rows = append(s.offer.rows, picker.Row{Label: option, Fill: strings.Replace(option+" ", "/ ", "/", 1)})
	}
}

// Press gives a key to the suggestions, and reports whether they took it. Enter sends what was typed, unless
// an arrow has chosen a row or what was typed is only the start of a command's name or an action's title.
func (s *Suggestions) Press(key string) bool {
	if s.waitsForRows(key) {
		return true
	}
	if len(s.offer.rows) == 0 || s.offer.dismissed {
		return false
	}
	row := s.offer.rows[s.offer.at]
	action, _ := s.state.Keys.Find(key, keymap.Filtering)
	switch {
	case key == "esc":
		s.offer.dismissed = true
	case action == keymap.NextChoice && s.offer.unpicked():
		s.offer.move(0)
	case action == keymap.NextChoice:
		s.offer.move(1)
	case action == keymap.PreviousChoice:
		s.offer.move(-1)
	case action == keymap.Choose && s.enterRuns(row):
		s.composer.replace("")
		row.Do()
	case row.Fill != "" && (key == "tab" || action == keymap.Choose && s.offer.moved):
		s.composer.write(func() { s.composer.field.Replace(s.offer.typed, row.Fill) })
	default:
		return key == "tab"
	}
	return true
}

// waitsForRows keeps Tab or an arrow until the daemon's rows have come, and reports whether it does. Tab would
// otherwise take a row for earlier letters, or leave the field, where the next letters are keys for messages.
func (s *Suggestions) waitsForRows(key string) bool {
	action, _ := s.state.Keys.Find(key, keymap.Filtering)
	usesRows := key == "tab" || action == keymap.NextChoice && key == "down"
	hasOwnRow := len(s.offer.rows) > s.offer.pathRows && !s.offer.unpicked()
	isWaiting := s.paths.waiting || s.commands.waiting
	if !isWaiting || !usesRows || hasOwnRow || s.offer.dismissed {
		return false
	}
	release := s.composer.Loop.HoldInput()
	s.offer.afterLookup = func() {
		release()
		s.Press(key)
	}
	return true
}

// enterRuns reports whether Enter runs the row under the cursor, and not the text as it was typed.
func (s *Suggestions) enterRuns(row picker.Row) bool {
	if row.Do == nil || s.offer.unpicked() {
		return false
	}
	_, _, isCommand := s.catalog.Find(s.offer.typed)
	return s.offer.moved || !isCommand || s.palette.NamesAction(s.offer.typed) || row.Label == s.offer.typed
}

// move moves the cursor, going round the ends.
func (o *offer) move(by int) {
	o.at = (o.at + by + len(o.rows)) % len(o.rows)
	o.moved = true
}

// unpicked reports whether the row under the cursor waits for an arrow.
func (o *offer) unpicked() bool { return o.rows[o.at].NeedsPick && !o.moved }

// View draws the rows that stand over the field.
func (s *Suggestions) View(width int) (lines []string) {
	if s.offer.dismissed {
		return nil
	}
	shown := min(maxSuggested, s.state.Height/2-1)
	for i := max(0, s.offer.at+1-shown); i < len(s.offer.rows) && len(lines) < shown; i++ {
		chosen := i == s.offer.at && !s.offer.unpicked()
		row := s.offer.rows[i]
		if i >= len(s.offer.rows)-s.offer.pathRows {
			row.Label = fitPath(row.Label, width-rowMargin)
		}
		lines = append(lines, picker.Draw(s.state.Theme, row, chosen, width)...)
	}
	for _, usage := range s.offer.usages {
		lines = append(lines, s.state.Theme.Dim.Paint("  "+usage))
	}
	if len(lines) == 0 {
		return nil
	}
	// A rule parts them from the messages that they cover.
	return append([]string{s.state.Theme.Border.Paint(strings.Repeat("─", width))}, lines...)
}
