package clipboard

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"strings"

	"teamroom/internal/base/proc"
)

// inUTF8 sets the locale, without which macOS's programs read and print in the user's encoding, or in Mac Roman.
func inUTF8(env proc.Env) proc.Env { return env.Without("LC_*").With("LANG=en_US.UTF-8") }

// readMacOS asks AppleScript, as pbpaste gives only text.
func readMacOS(ctx context.Context, env proc.Env) (Content, error) {
	env = inUTF8(env)
	offered, err := output(ctx, env, maxText, "osascript", "-e", "clipboard info")
	if err != nil {
		return Content{}, err
	}
	switch {
	case bytes.Contains(offered, []byte("class furl")):
		// The picture of a file that was copied in Finder is only its icon. Its path attaches the file itself.
		path, err := output(ctx, env, maxText, "osascript", "-e", "POSIX path of (the clipboard as «class furl»)")
		return Content{Text: strings.TrimSuffix(string(path), "\n")}, err
	case bytes.Contains(offered, []byte("class PNGf")):
		return readMacOSPicture(ctx, env)
	}
	words, err := output(ctx, env, maxText, "pbpaste")
	return Content{Text: string(words)}, err
}

// macOSTypes asks AppKit, as AppleScript's `clipboard info` leaves out types such as a password manager's mark.
func macOSTypes(ctx context.Context, env proc.Env) ([]string, error) {
	const script = `ObjC.import("AppKit"); (ObjC.deepUnwrap($.NSPasteboard.generalPasteboard.types) || []).join("\n")`
	listed, err := output(ctx, inUTF8(env), maxText, "osascript", "-l", "JavaScript", "-e", script)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(listed)) == 0 {
		return nil, ErrEmpty
	}
	return strings.Split(strings.TrimSpace(string(listed)), "\n"), nil
}

// readMacOSPicture decodes what osascript prints for bytes: their type and their hexadecimal digits, in guillemets.
func readMacOSPicture(ctx context.Context, env proc.Env) (Content, error) {
	const opening, closing = "«data PNGf", "»\n"
	most := len(opening) + hex.EncodedLen(MaxPicture) + len(closing)
	printed, err := output(ctx, env, most, "osascript", "-e", "the clipboard as «class PNGf»")
	if err != nil {
		return Content{}, err
	}
	digits := bytes.TrimSuffix(bytes.TrimPrefix(printed, []byte(opening)), []byte(closing))
	picture, err := hex.AppendDecode(nil, digits)
	if err != nil || len(picture) == 0 {
		return Content{}, errors.New("the picture on the clipboard cannot be read; save it as a file, and attach that")
	}
	return Content{Picture: picture, Extension: ".png"}, nil
}
