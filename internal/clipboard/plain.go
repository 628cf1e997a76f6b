package clipboard

import (
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/internal/base/proc"
)

// ErrNotPlain is about a clipboard that has more than its text: a file, a picture, formatting, or a password manager's mark.
var ErrNotPlain = errors.New("the clipboard holds more than plain text")

// plainTypes are the names of plain text besides text/plain, and the targets that X11 offers with any content.
var plainTypes = []string{
	"UTF8_STRING", "STRING", "TEXT", "COMPOUND_TEXT",
	"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE", "INCR",
	"public.utf8-plain-text", "public.utf16-plain-text", "public.utf16-external-plain-text", "com.apple.traditional-mac-plain-text",
	// The older names of those on macOS. The numbers spell utxt, ut16 and TEXT.
	"NSStringPboardType", "CorePasteboardFlavorType 0x75747874", "CorePasteboardFlavorType 0x75743136", "CorePasteboardFlavorType 0x54455854",
}

// ReadPlainText returns the clipboard's text if Write can put it back with nothing lost. Otherwise it reads none of it.
func ReadPlainText(ctx context.Context, env proc.Env, platform string) (string, error) {
	offered, err := offeredTypes(ctx, env, platform)
	if err != nil {
		return "", err
	}
	for _, kind := range offered {
		if !strings.HasPrefix(kind, "text/plain") && !slices.Contains(plainTypes, kind) {
			return "", ErrNotPlain
		}
	}
	content, err := Read(ctx, env, platform)
	return content.Text, err
}

func offeredTypes(ctx context.Context, env proc.Env, platform string) ([]string, error) {
	if platform == "darwin" {
		return macOSTypes(ctx, env)
	}
	board, err := findTyped(env)
	if err != nil {
		return nil, err
	}
	return board.types(ctx, env)
}
