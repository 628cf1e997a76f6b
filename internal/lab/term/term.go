// Package term runs a program in a terminal emulator, for tests that press keys
// and read the screen.
package term

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	xterm "github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"teamroom/internal/lab/await"
)

// Keys, as the bytes that any terminal sends for them.
const (
	Enter    = "\r"
	Tab      = "\t"
	ShiftTab = "\x1b[Z"
	Esc      = "\x1b[27u" // the form that cannot begin another key
	Focus    = "\x1b[I"
	Blur     = "\x1b[O"
	Up       = "\x1b[A"
	Down     = "\x1b[B"
	PageUp   = "\x1b[5~"
	CtrlC    = "\x03"
	CtrlJ    = "\n"
	CtrlK    = "\x0b"
	CtrlN    = "\x0e"
	CtrlU    = "\x15"
	CtrlX    = "\x18"
)

// Paste is text as a terminal pastes it.
func Paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// Terminal is a running program and its screen.
type Terminal struct {
	t       testing.TB
	pty     *os.File
	process *os.Process
	exited  chan struct{}
	err     error

	mu     sync.Mutex
	screen *vt.Emulator
	raw    bytes.Buffer
	// held is the end of the last read, if that may be half of a flag.
	held []byte
}

// Start runs a command on a new terminal. The function within, which runs what
// it is given, decides where the process starts.
func Start(t testing.TB, cmd *exec.Cmd, width, height int, within func(func() error) error) *Terminal {
	t.Helper()
	term := &Terminal{t: t, screen: vt.NewEmulator(width, height), exited: make(chan struct{})}
	term.SetColours(Dark)
	if err := within(func() (err error) {
		term.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
		return err
	}); err != nil {
		t.Fatal(err)
	}
	// Unless its replies to queries are taken, the emulator blocks.
	go func() {
		_, _ = io.Copy(term.pty, term.screen)
		_, _ = io.Copy(io.Discard, term.screen)
	}()
	go func() {
		_, _ = io.Copy(term, term.pty)
		term.err = cmd.Wait()
		close(term.exited)
	}()
	term.process = cmd.Process
	t.Cleanup(func() {
		term.Kill()
		_ = term.pty.Close()
		if replies, ok := term.screen.InputPipe().(io.Closer); ok {
			_ = replies.Close()
		}
	})
	return term
}

func (term *Terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(p)
	whole := slices.Concat(term.held, p)
	end := beforeTrailingFlags(whole)
	term.held = bytes.Clone(whole[end:])
	_, err := term.screen.Write(whole[:end])
	return len(p), err
}

// beforeTrailingFlags returns where the flags begin that some output ends in, or its length.
// The emulator draws a flag as two characters if a read has ended between its halves.
func beforeTrailingFlags(output []byte) int {
	const tail = 64
	start := max(0, len(output)-tail)
	if at := trailingFlags.FindIndex(output[start:]); at != nil {
		return start + at[0]
	}
	return len(output)
}

// trailingFlags is regional indicators, and then perhaps the bytes of an unfinished character.
var trailingFlags = regexp.MustCompile(`[\x{1F1E6}-\x{1F1FF}]+\x{FFFD}{0,3}$`)

// Kill ends the program.
func (term *Terminal) Kill() {
	_ = term.process.Kill()
	<-term.exited
}

// Cursor returns the column and the line of the cursor, from 0.
func (term *Terminal) Cursor() (x, y int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	at := term.screen.CursorPosition()
	return at.X, at.Y
}

// Cell returns what is in one cell.
func (term *Terminal) Cell(x, y int) string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.CellAt(x, y).Content
}

// Click is the left button on the first place that shows a text, with some
// modifiers as a terminal adds them: 8 is Alt.
func (term *Terminal) Click(text string, modifiers int) {
	term.t.Helper()
	term.See(text)
	for y, line := range strings.Split(term.Screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			term.Type(fmt.Sprintf("\x1b[<%d;%d;%dM\x1b[<%[1]d;%[2]d;%[3]dm", modifiers, ansi.StringWidth(before)+1, y+1))
			return
		}
	}
}

// Wrote waits until the program has written some bytes.
func (term *Terminal) Wrote(raw string) {
	term.t.Helper()
	if !await.Until(func() bool { return strings.Contains(term.Raw(), raw) }) {
		term.t.Fatalf("%q was never written:\n%s", raw, term.Screen())
	}
}

// Type sends keys.
func (term *Terminal) Type(keys ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatal(err)
	}
}

// Resize changes the terminal's size.
func (term *Terminal) Resize(width, height int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(width, height)
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		term.t.Fatal(err)
	}
}

// Screen returns the text on the screen.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

// Raw returns every byte that the program has written.
func (term *Terminal) Raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// See waits until each text has been on the screen, in turn.
func (term *Terminal) See(texts ...string) {
	term.t.Helper()
	for _, text := range texts {
		if !await.Until(func() bool { return strings.Contains(term.Screen(), text) }) {
			term.t.Fatalf("the screen never showed %q:\n%s", text, term.Screen())
		}
	}
}

// Gone waits until a text is not on the screen.
func (term *Terminal) Gone(text string) {
	term.t.Helper()
	if !await.Until(func() bool { return !strings.Contains(term.Screen(), text) }) {
		term.t.Fatalf("the screen still shows %q:\n%s", text, term.Screen())
	}
}

// Exit waits for the program to end well.
func (term *Terminal) Exit() {
	term.t.Helper()
	await.That(term.t, "the program to end", func() bool {
		select {
		case <-term.exited:
			return true
		default:
			return false
		}
	})
	if term.err != nil {
		term.t.Fatalf("the program ended with %v:\n%s", term.err, term.Screen())
	}
}

// Masked reports whether what is typed is kept from the screen.
func (term *Terminal) Masked() bool {
	state, err := xterm.GetState(term.pty.Fd())
	return err == nil && state.Lflag&syscall.ECHO == 0
}
