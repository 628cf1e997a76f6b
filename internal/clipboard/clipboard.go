// Package clipboard reads a picture or a text from this machine's clipboard, and writes a text to it.
//
// It runs the platform's own programs: osascript, pbpaste and pbcopy on macOS, wl-paste and wl-copy on Wayland,
// and xclip on X11, where xsel can write too.
package clipboard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	// MaxPicture is the most bytes of a picture. An agent is shown none that is larger.
	MaxPicture = 20 << 20
	// maxText is the most bytes of a text, and maxComplaint the most of a program's own error.
	maxText      = 1 << 20
	maxComplaint = 200
)

// Why there is nothing to paste.
var (
	ErrNoClipboard = errors.New("teamroom cannot reach a clipboard from this terminal; attach a picture with /attach")
	ErrEmpty       = errors.New("the clipboard has no picture and no text")
	ErrTooLarge    = errors.New("what is on the clipboard is too large to paste; save it as a file, and attach that")
)

// Content is a picture or a text.
type Content struct {
	// Picture is a file's bytes, and Extension the end of its name, such as ".png".
	Picture   []byte
	Extension string
	Text      string
}

// Read returns the clipboard's picture, or else its text. platform is a value of runtime.GOOS.
func Read(ctx context.Context, env proc.Env, platform string) (Content, error) {
	if platform == "darwin" {
		return readMacOS(ctx, env)
	}
	board, err := findTyped(env)
	if err != nil {
		return Content{}, err
	}
	return board.read(ctx, env)
}

// findTyped returns the clipboard of a Linux desktop.
func findTyped(env proc.Env) (typedClipboard, error) {
	_, hasWlPaste := env.Find("wl-paste")
	_, hasXclip := env.Find("xclip")
	onWayland := env.Get("WAYLAND_DISPLAY") != ""
	onX11 := env.Get("DISPLAY") != ""
	switch {
	case onWayland && hasWlPaste:
		return wayland, nil
	case onX11 && hasXclip:
		return x11, nil
	case onWayland:
		return typedClipboard{}, errors.New("install wl-clipboard to paste a picture")
	case onX11:
		return typedClipboard{}, errors.New("install xclip to paste a picture")
	}
	return typedClipboard{}, ErrNoClipboard
}

// typedClipboard is a program that lists the types which the clipboard offers, and prints its content as one of them.
type typedClipboard struct {
	program string
	// list is the arguments that list the types, and print those before a type.
	list, print []string
}

var (
	wayland = typedClipboard{program: "wl-paste", list: []string{"--list-types"}, print: []string{"--no-newline", "--type"}}
	x11     = typedClipboard{
		program: "xclip",
		list:    []string{"-selection", "clipboard", "-out", "-target", "TARGETS"},
		print:   []string{"-selection", "clipboard", "-out", "-target"},
	}

	// The types that are taken, the best first.
	pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	textTypes    = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING", "text/uri-list"}
)

func (c typedClipboard) types(ctx context.Context, env proc.Env) ([]string, error) {
	listed, err := output(ctx, env, maxText, c.program, c.list...)
	if err != nil {
		// Both programs fail in the same way for an empty clipboard and for one that they cannot reach.
		return nil, fmt.Errorf("there is nothing to paste: %w", err)
	}
	return strings.Split(strings.TrimSpace(string(listed)), "\n"), nil
}

func (c typedClipboard) read(ctx context.Context, env proc.Env) (Content, error) {
	offered, err := c.types(ctx, env)
	if err != nil {
		return Content{}, err
	}
	for _, wanted := range pictureTypes {
		if slices.Contains(offered, wanted) {
			picture, err := output(ctx, env, MaxPicture, c.program, append(slices.Clone(c.print), wanted)...)
			return Content{Picture: picture, Extension: "." + filepath.Base(wanted)}, err
		}
	}
	for _, wanted := range textTypes {
		if slices.Contains(offered, wanted) {
			words, err := output(ctx, env, maxText, c.program, append(slices.Clone(c.print), wanted)...)
			return Content{Text: string(words)}, err
		}
	}
	return Content{}, ErrEmpty
}

// output runs a program and returns what it prints, which must be something and at most some bytes.
func output(ctx context.Context, env proc.Env, most int, program string, args ...string) ([]byte, error) {
	path, found := env.Find(program)
	if !found {
		return nil, fmt.Errorf("%s is not on the PATH", program)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	printed := &limitedBuffer{most: most, onFull: stop}
	complaint := &proc.Ending{Most: maxComplaint}
	command := proc.Command(running, path, args...)
	command.Env = env
	command.Stdout = printed
	command.Stderr = complaint
	err := command.Run()
	switch {
	case printed.full:
		return nil, ErrTooLarge
	case ctx.Err() != nil:
		return nil, errors.New("the program that has the clipboard does not answer")
	case err != nil && complaint.String() != "":
		return nil, fmt.Errorf("%s says %q", program, text.Line(complaint.String()))
	case err != nil:
		return nil, fmt.Errorf("%s failed: %w", program, err)
	case printed.kept.Len() == 0:
		return nil, ErrEmpty
	}
	return printed.kept.Bytes(), nil
}

// limitedBuffer keeps at most some bytes, and calls onFull if it is given more.
type limitedBuffer struct {
	most   int
	onFull func()
	kept   bytes.Buffer
	full   bool
}

func (b *limitedBuffer) Write(more []byte) (int, error) {
	if b.kept.Len()+len(more) > b.most {
		b.full = true
		b.onFull()
		return 0, io.ErrShortWrite
	}
	return b.kept.Write(more)
}
