package clipboard_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/clipboard"
	"teamroom/internal/lab/desktop"
)

func TestTheClipboardOfX11(t *testing.T) {
	display := desktop.Start(t)
	env := proc.Env{display.Variable, "PATH=" + os.Getenv("PATH")}
	if _, err := clipboard.Read(t.Context(), env, "linux"); err == nil || !strings.Contains(err.Error(), "nothing to paste") {
		t.Errorf("an empty clipboard gave %v", err)
	}
	// X sends something this long in parts.
	long := strings.Repeat("\x89PNG\x00\n", 1<<19)
	for _, test := range []struct {
		kind, copied             string
		picture, extension, text string
		err                      error
	}{
		{kind: "image/png", copied: long, picture: long, extension: ".png"},
		{kind: "image/jpeg", copied: "\xff\xd8", picture: "\xff\xd8", extension: ".jpeg"},
		{kind: "UTF8_STRING", copied: "日本語\n", text: "日本語\n"},
		{kind: "application/pdf", copied: "%PDF", err: clipboard.ErrEmpty},
		{kind: "image/png", copied: strings.Repeat("x", clipboard.MaxPicture+1), err: clipboard.ErrTooLarge},
	} {
		display.Copy(test.kind, test.copied)
		got, err := clipboard.Read(t.Context(), env, "linux")
		isWanted := string(got.Picture) == test.picture && got.Extension == test.extension && got.Text == test.text
		if !errors.Is(err, test.err) || err == nil && !isWanted {
			t.Errorf("%s gave %d bytes of %q, the text %q and %v", test.kind, len(got.Picture), got.Extension, got.Text, err)
		}
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	for variable, want := range map[string]string{
		"DISPLAY=:made-up": "install xclip", "WAYLAND_DISPLAY=made-up": "install wl-clipboard", "TERM=linux": "/attach",
	} {
		_, err := clipboard.Read(t.Context(), proc.Env{variable, "PATH=" + t.TempDir()}, "linux")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s the error is %v", variable, err)
		}
	}
}

// Shell scripts stand in for osascript and pbpaste here, so this shows only how their output is read.
func TestTheClipboardOfMacOSWithStandIns(t *testing.T) {
	programs := t.TempDir()
	for name, script := range map[string]string{
		"osascript": `case $2 in "clipboard info") echo "$OFFERED" ;; *) echo "$HELD" ;; esac`,
		"pbpaste":   `printf %s "$HELD"`,
	} {
		if err := proc.WriteProgram(filepath.Join(programs, name), []byte("#!/bin/sh\n"+script+"\n")); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct{ offered, held, picture, text string }{
		{offered: "«class PNGf», 4, TIFF picture, 90", held: "«data PNGf89504E47»", picture: "\x89PNG"},
		{offered: "«class furl», 9, «class PNGf», 4", held: "/Users/rin/a b.pdf", text: "/Users/rin/a b.pdf"},
		{offered: "«class utf8», 5", held: "hello", text: "hello"},
		{offered: "«class PNGf», 4", held: "«data PNGfnot hex»"},
		{offered: "string, 0"},
	} {
		got, err := clipboard.Read(t.Context(), proc.Env{"PATH=" + programs, "OFFERED=" + test.offered, "HELD=" + test.held}, "darwin")
		mustFail := test.picture == "" && test.text == ""
		if string(got.Picture) != test.picture || got.Text != test.text || (err != nil) != mustFail {
			t.Errorf("%+v gave %+v and %v", test, got, err)
		}
	}
}

// Shell scripts stand in for the platforms' programs, as xclip can offer only one type.
func TestOnlyPlainTextIsReadToBePutBack(t *testing.T) {
	programs := t.TempDir()
	for name, script := range map[string]string{
		"osascript": `printf "$OFFERED\n"`,
		"pbpaste":   `printf hello`,
		"wl-paste":  `case $1 in --list-types) printf "$OFFERED\n" ;; *) printf hello ;; esac`,
	} {
		if err := proc.WriteProgram(filepath.Join(programs, name), []byte("#!/bin/sh\n"+script+"\n")); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		platform, offered string
		err               error
	}{
		{"darwin", "public.utf8-plain-text\nNSStringPboardType", nil},
		{"darwin", "public.file-url\npublic.utf8-plain-text", clipboard.ErrNotPlain},
		{"darwin", "public.utf8-plain-text\norg.nspasteboard.ConcealedType", clipboard.ErrNotPlain},
		{"darwin", "", clipboard.ErrEmpty},
		{"linux", "text/plain;charset=utf-8\ntext/plain\nUTF8_STRING\nTEXT", nil},
		{"linux", "text/uri-list\ntext/plain", clipboard.ErrNotPlain},
		{"linux", "text/plain\nx-kde-passwordManagerHint", clipboard.ErrNotPlain},
		{"linux", "text/html\ntext/plain", clipboard.ErrNotPlain},
	} {
		env := proc.Env{"PATH=" + programs, "WAYLAND_DISPLAY=made-up", "OFFERED=" + test.offered}
		got, err := clipboard.ReadPlainText(t.Context(), env, test.platform)
		if !errors.Is(err, test.err) || (got == "hello") != (test.err == nil) {
			t.Errorf("%+v gave %q and %v", test, got, err)
		}
	}
}
