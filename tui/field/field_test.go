package field

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/markup"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

func ctrl(code rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: code, Mod: tea.ModCtrl} }

func alt(code rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: code, Mod: tea.ModAlt} }

func shift(code rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: code, Mod: tea.ModShift} }

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

var (
	// sharedKeys do exactly what they do in Bubbles' text area.
	sharedKeys = []tea.KeyPressMsg{
		{Code: tea.KeyLeft}, {Code: tea.KeyRight}, {Code: tea.KeyHome}, {Code: tea.KeyEnd}, {Code: tea.KeyBackspace}, {Code: tea.KeyEnter},
		ctrl('k'), ctrl('u'), ctrl(tea.KeyHome), ctrl(tea.KeyEnd), alt('f'), alt('d'),
	}
	otherKeys = []tea.KeyPressMsg{
		{Code: tea.KeyUp}, {Code: tea.KeyDown}, {Code: tea.KeyPgUp}, {Code: tea.KeyPgDown}, {Code: tea.KeyDelete},
		shift(tea.KeyUp), shift(tea.KeyDown), shift(tea.KeyLeft), shift(tea.KeyRight),
		ctrl('w'), ctrl('t'), alt('b'), alt('u'), alt('l'), alt('c'),
	}
	words = []string{"a", " ", "green ", "the build ", "\n", "日本語", "e\u0301", "👨‍👩‍👧", "👍🏽", "❤️", "averyveryverylongword", "\x1b\a"}
)

func TestKeysEditAsInBubblesTextArea(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		ours, theirs := New(), textarea.New()
		theirs.Focus()
		for step := range 100 {
			if random.IntN(2) == 0 {
				word := pick(random, words)
				ours.Insert(word)
				theirs.InsertString(word)
			} else {
				key := pick(random, sharedKeys)
				ours.Update(key)
				theirs, _ = theirs.Update(key)
			}
			line := strings.Count(ours.text[:ours.cursor], "\n")
			column := utf8.RuneCountInString(ours.BeforeCursor())
			if ours.Text() != theirs.Value() || line != theirs.Line() || column != theirs.Column() {
				t.Fatalf("seed %d, step %d: %q at %d:%d, want %q at %d:%d",
					seed, step, ours.Text(), line, column, theirs.Value(), theirs.Line(), theirs.Column())
			}
		}
	}
}

func TestWhatIsKeptBetweenKeysIsNeverStale(t *testing.T) {
	keys := slices.Concat(sharedKeys, otherKeys)
	pieces := slices.Concat(words, []string{"```", "\n```\n", "~~~", "\n> ", "\n- ", "\t", "\u0301", "\u200d", "\u202e", "🇯"})
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := New()
		m.Resize(render.BoxMargin+2+random.IntN(20), 1+random.IntN(5))
		for step := range 200 {
			if random.IntN(2) == 0 {
				m.Insert(pick(random, pieces))
			} else {
				m.Update(pick(random, keys))
			}
			lines, cursor := m.View(theme.Named("mono"), "", "", true)
			fresh := buffer{text: m.text, width: m.width}
			fresh.countRows(len(m.rows))
			inCode := strings.Contains(m.text, "```") && markup.InOpenFence(m.text[:m.cursor])
			switch {
			case !utf8.ValidString(m.text[:m.cursor]) || !utf8.ValidString(m.text):
				t.Fatalf("seed %d, step %d: a character of %q is split", seed, step, m.text)
			case !slices.Equal(m.rows, fresh.rows):
				t.Fatalf("seed %d, step %d: %q has rows %v, want %v", seed, step, m.text, m.rows, fresh.rows)
			case len(lines) != m.Height() || cursor.Y < 1 || cursor.Y > len(lines)-borderLines:
				t.Fatalf("seed %d, step %d: the cursor is on line %d of %d, at a height of %d", seed, step, cursor.Y, len(lines), m.Height())
			case m.InCode() != inCode:
				t.Fatalf("seed %d, step %d: InCode is not %v after %q", seed, step, inCode, m.text[:m.cursor])
			}
		}
	}
}

func TestKeys(t *testing.T) {
	up, down := tea.KeyPressMsg{Code: tea.KeyUp}, tea.KeyPressMsg{Code: tea.KeyDown}
	backspace := tea.KeyPressMsg{Code: tea.KeyBackspace}
	for _, each := range []struct {
		before string
		keys   []tea.KeyPressMsg
		after  string
	}{
		{"a|b\nc", []tea.KeyPressMsg{{Code: tea.KeyDelete}}, "a|\nc"},
		{"a|\nc", []tea.KeyPressMsg{{Code: tea.KeyDelete}}, "a|c"},
		{"one two  |", []tea.KeyPressMsg{ctrl('w')}, "one |"},
		{"one\n|two", []tea.KeyPressMsg{ctrl('w')}, "one|two"},
		{"one\n|two", []tea.KeyPressMsg{alt('b')}, "|one\ntwo"},
		{"te|h", []tea.KeyPressMsg{ctrl('t')}, "the|"},
		{"teh|", []tea.KeyPressMsg{ctrl('t')}, "the|"},
		{"a\n|", []tea.KeyPressMsg{ctrl('t')}, "a\n|"},
		{"|one TWO élan", []tea.KeyPressMsg{alt('u'), alt('l'), alt('c')}, "ONE two Élan|"},
		{"abcd|e\nx\n日本語", []tea.KeyPressMsg{down, down}, "abcde\nx\n日本|語"},
		{"green build ag|ain", []tea.KeyPressMsg{up}, "green bu|ild again"},
		{"one\ntwo|", []tea.KeyPressMsg{shift(tea.KeyUp), backspace}, "one|"},
		{"one\nt|wo", []tea.KeyPressMsg{ctrl('g'), {Code: 'x', Text: "x"}}, "x|"},
		{"a🇯🇵1️⃣|", []tea.KeyPressMsg{backspace, backspace}, "a|"},
	} {
		m := New()
		m.Resize(render.BoxMargin+10, 3)
		m.SetText(strings.Replace(each.before, "|", "", 1))
		m.moveTo(strings.Index(each.before, "|"))
		for _, key := range each.keys {
			m.Update(key)
		}
		if got := m.text[:m.cursor] + "|" + m.text[m.cursor:]; got != each.after {
			t.Errorf("%q after %v is %q, want %q", each.before, each.keys, got, each.after)
		}
	}
}

func TestViewShowsTheRowsAroundTheCursor(t *testing.T) {
	m := New()
	m.Resize(render.BoxMargin+10, 2)
	m.SetText(strings.Repeat("earlier\r\n", 20_000) + "the build is\tgreen\u202e")
	m.Update(shift(tea.KeyLeft))
	lines, cursor := m.View(theme.Named("mono"), "", "", true)
	want := "╭────────────╮\n│ the build  │\n│ is␉green\ufffd  │\n╰────────────╯"
	if got := ansi.Strip(strings.Join(lines, "\n")); got != want {
		t.Errorf("drew\n%s\nwant\n%s", got, want)
	}
	if !strings.Contains(lines[2], "\x1b[7m\ufffd") {
		t.Errorf("the selection is not in reverse: %q", lines[2])
	}
	if cursor.X != 10 || cursor.Y != 2 {
		t.Errorf("the cursor is at %v, want (10,2)", cursor.Position)
	}
}
