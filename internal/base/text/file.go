package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Opener is os.OpenFile, or that of an os.Root.
type Opener func(name string, flag int, perm fs.FileMode) (*os.File, error)

// ReadFile returns the text of a file as people save one, with plain line ends. It may have some KiB.
func ReadFile(open Opener, name string, kib int) (string, error) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(kib)<<10+1))
	switch {
	case len(raw) > kib<<10 && kib%1024 == 0:
		return "", fmt.Errorf("it may have at most %d MiB", kib>>10)
	case len(raw) > kib<<10:
		return "", fmt.Errorf("it may have at most %d KiB", kib)
	case !utf8.Valid(raw) || bytes.Contains(raw, []byte{0}):
		return "", errors.New("it is not UTF-8; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw)), err
}

// ReadOptional is ReadFile for a file that is empty if it is not there.
func ReadOptional(open Opener, name string, kib int) (string, error) {
	words, err := ReadFile(open, name, kib)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return words, err
}
