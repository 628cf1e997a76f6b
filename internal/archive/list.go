package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on an export. They bound the memory of an import, whatever a zip file unpacks to.
const (
	maxTotalBytes  = 8 << 30
	maxFolderDepth = 16
	// A zip file's JSON may unpack to maxUnpackRatio times the file's size, or to smallExportBytes if that is more.
	// Public exports unpack to 3 to 6 times their size, and their most repetitive file to 16.
	maxUnpackRatio   = 100
	smallExportBytes = 8 << 20
	// An entry is one message, person or conversation.
	maxEntryBytes      = 4 << 20
	maxFileEntries     = 200_000
	maxChannelMessages = 2_000_000
	// maxFileFaults is how many bad entries make a whole file count as bad.
	maxFileFaults = 20
	// maxListedBytes is for the ids and names of people and conversations, which are kept throughout.
	maxListedBytes = 64 << 20
)

var (
	errTooMuch    = errors.New("the export unpacks to more than 8 GiB; import it in parts")
	errLongLists  = errors.New("the export's people and conversations take more than 64 MiB; import it in parts")
	errEmpty      = errors.New("it is empty")
	errLargeEntry = errors.New("an entry is larger than 4 MiB")
)

// fileError says why a file, or an entry in it, cannot be read. The other files still can.
type fileError struct {
	name string
	line int // 0 if the fault is with the whole file
	err  error
}

func (e *fileError) Error() string {
	if e.line == 0 {
		return fmt.Sprintf("%s: %.200s", e.name, e.err)
	}
	return fmt.Sprintf("%s: line %d: %.200s", e.name, e.line, e.err)
}

func (e *fileError) Unwrap() error { return e.err }

// entry is one item of a file's list. Its JSON is well-formed.
type entry struct {
	raw  json.RawMessage
	file string
	line int
}

// fault places an error at the entry.
func (e entry) fault(err error) *fileError {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		err = fmt.Errorf("its %s cannot be a JSON %s", fieldName(mismatch), mismatch.Value)
	} else if ok {
		err = fmt.Errorf("an entry cannot be a JSON %s", mismatch.Value)
	}
	return &fileError{e.file, e.line, err}
}

// fieldName returns a field's path as the export spells it. The decoder gives the names of our embedded structs too.
func fieldName(mismatch *json.UnmarshalTypeError) string {
	return strings.ToLower(strings.TrimPrefix(mismatch.Field, "envelope."))
}

// readList calls each for the entries of a file that is a JSON list, and stops at its first error.
// A fault in the file is a *fileError.
func (x *export) readList(name string, each func(entry) error) error {
	info, err := fs.Stat(x, name)
	if err != nil {
		return &fileError{name, 0, err}
	}
	if !info.Mode().IsRegular() {
		return &fileError{name, 0, errors.New("it is not a regular file")}
	}
	// A zip file's reader fails if there is more than the size that it gives.
	x.total += info.Size() - x.read[name]
	x.read[name] = info.Size()
	if info.Size() < 0 || info.Size() > maxTotalBytes || x.total > maxTotalBytes {
		return errTooMuch
	}
	file, err := x.Open(name)
	if err != nil {
		return &fileError{name, 0, err}
	}
	defer file.Close()
	source := &meter{from: bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	list := listReader{name: name, source: source, decoder: json.NewDecoder(source)}
	return list.read(each)
}

// meter counts the lines that pass through it, and the bytes since the last entry.
type meter struct {
	from          io.Reader
	breaks, bytes int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.bytes > maxEntryBytes {
		return 0, errLargeEntry
	}
	// Reading only a little ahead keeps the count close to the entry's own size.
	n, err := m.from.Read(p[:min(len(p), 4096)])
	m.bytes += n
	m.breaks += lineBreaks(p[:n])
	return n, err
}

func lineBreaks(b []byte) int { return bytes.Count(b, []byte("\n")) }

type listReader struct {
	name    string
	source  *meter
	decoder *json.Decoder
	// ahead is a copy of what the decoder has read and not yet used.
	ahead bytes.Buffer
}

func (l *listReader) read(each func(entry) error) error {
	opening, err := l.decoder.Token()
	switch {
	case errors.Is(err, io.EOF):
		return &fileError{l.name, 0, errEmpty}
	case err != nil:
		return l.fault(err)
	case opening == nil:
		return nil // null, as some exporters write a list with nothing in it
	case opening != json.Delim('['):
		return l.fault(errors.New("it is not a JSON list"))
	}
	for count := 0; l.decoder.More(); count++ {
		if count == maxFileEntries {
			return &fileError{l.name, 0, fmt.Errorf("it has more than %d entries", maxFileEntries)}
		}
		next := entry{file: l.name}
		if err := l.decoder.Decode(&next.raw); err != nil {
			return l.fault(err)
		}
		l.source.bytes = 0
		next.line = l.line() - lineBreaks(next.raw)
		if !utf8.Valid(next.raw) {
			return next.fault(errors.New("it is not UTF-8; save it as UTF-8"))
		}
		if err := each(next); err != nil {
			return err
		}
	}
	if _, err := l.decoder.Token(); err != nil {
		return l.fault(err)
	}
	_, err = l.decoder.Token()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil:
		return l.fault(errors.New("there is more after the list"))
	}
	return l.fault(err)
}

// line returns the line up to which the decoder has used its input.
func (l *listReader) line() int {
	l.ahead.Reset()
	_, _ = l.ahead.ReadFrom(l.decoder.Buffered()) // neither side can fail
	return 1 + l.source.breaks - lineBreaks(l.ahead.Bytes())
}

// fault places an error of the decoder's.
func (l *listReader) fault(err error) *fileError {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &fileError{l.name, 1 + l.source.breaks, errors.New("the file ends before its list does")}
	}
	line := l.line()
	// The decoder stays at the start of a bad entry, so that is parsed again for the place within it.
	again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(l.ahead.Bytes(), new(json.RawMessage)))
	if ok && again.Error() == err.Error() {
		line += lineBreaks(l.ahead.Bytes()[:max(0, again.Offset-1)])
	}
	return &fileError{l.name, line, err}
}
