// Package archive brings a Slack export into a room, and writes a room out.
package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"teamroom/internal/slack"
	"teamroom/internal/text"
)

// An export is only read, never unpacked. These bound what reading it costs.
const (
	maxJSON  = 64 << 20
	maxTotal = 8 << 30
)

// export is a Slack export, zipped or not.
type export struct {
	fs.FS
	io.Closer
	read int64
}

// openExport finds the folder with channels.json, which may be one level down.
func openExport(path string) (*export, error) {
	var x export
	if root, err := os.OpenRoot(path); err == nil {
		x.FS, x.Closer = root.FS(), root
	} else if archive, zipErr := zip.OpenReader(path); archive != nil {
		x.FS, x.Closer = archive, archive
	} else if errors.Is(zipErr, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %s", path)
	} else {
		return nil, fmt.Errorf("%s is neither a folder nor a whole zip file: %w", path, zipErr)
	}
	for _, pattern := range []string{"channels.json", "*/channels.json", "users.json", "*/users.json"} {
		if found, _ := fs.Glob(x.FS, pattern); len(found) > 0 {
			var err error
			x.FS, err = fs.Sub(x.FS, filepath.Dir(found[0]))
			return &x, err
		}
	}
	return nil, errors.Join(fmt.Errorf("%s is no Slack export, as it has no channels.json", path), x.Close())
}

var errTooMuch = errors.New("the export unpacks to more than 8 GiB; import it in parts")

// readList reads a file that is a JSON list. An empty or absent one has nothing.
func readList[T user | channel | message](x *export, name string) (items []T, err error) {
	file, err := x.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(file, xunicode.BOMOverride(transform.Nop)), maxJSON+1))
	switch x.read += int64(len(raw)); {
	case x.read > maxTotal:
		return nil, errTooMuch
	case len(raw) > maxJSON:
		err = errors.New("it is larger than 64 MiB")
	case err == nil && !utf8.Valid(raw):
		err = errors.New("it is not UTF-8; save it so")
	case err == nil && len(bytes.TrimSpace(raw)) > 0:
		err = json.Unmarshal(raw, &items)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(raw[:syntax.Offset], []byte("\n")), err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return items, nil
}

type profile struct {
	Email       string `json:"email"`
	DisplayName string `json:"display_name"`
	RealName    string `json:"real_name"`
}

type user struct {
	ID      string  `json:"id"`
	Name    string  `json:"name"`
	Profile profile `json:"profile"`
}

type channel struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Members []string `json:"members"`
	Private bool     `json:"is_private"`
	Purpose struct {
		Value string `json:"value"`
	} `json:"purpose"`

	// gaps says that some of its days could not be read.
	direct, gaps bool
}

type message struct {
	Subtype string      `json:"subtype"`
	TS      json.Number `json:"ts"`
	Thread  string      `json:"thread_ts"`
	slack.Content
	User       string  `json:"user"`
	Username   string  `json:"username"`
	BotID      string  `json:"bot_id"`
	Profile    profile `json:"user_profile"`
	BotProfile struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	Edited    *struct{} `json:"edited"`
	Reactions []struct {
		Name  string   `json:"name"`
		Users []string `json:"users"`
	} `json:"reactions"`
	File  *file  `json:"file"`
	Files []file `json:"files"`
	// Of a message_changed: the message as it became.
	Message *message `json:"message"`
}

type file struct {
	Name, Title, Permalink string
}

// micros reads a Slack time, such as "1452988821.000002". It is zero if it is none.
func micros(ts string) int64 {
	whole, fraction, _ := strings.Cut(ts, ".")
	n, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// words is all that a message says, in Slack's markup.
func (m message) words() string {
	if m.Text != "" {
		m.Blocks = nil // in an export they say the same
	}
	parts := []string{m.Words()}
	if m.File != nil {
		m.Files = append(m.Files, *m.File)
	}
	for _, f := range m.Files {
		if name := cmp.Or(f.Name, f.Title); f.Permalink == "" {
			parts = append(parts, text.When(name != "", "📎 "+name))
		} else if !strings.Contains(m.Text, f.Permalink) {
			parts = append(parts, "📎 <"+f.Permalink+"|"+name+">")
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "\n")
}
