package specialist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// Shelf is the folder of specialists, in a project or in self/.
const Shelf = ".teammates"

// maxFile is the most KiB in any file but a soul.
const maxFile = 16 << 10

// Folder is one on a shelf. A project's comes with teammates' commits, so
// nothing in it is read or written through a link that leads out of it.
type Folder struct {
	// Base holds the shelf, and Name is the folder's own as it was saved.
	Base, Name string
	// Own says that it is the owner's, who may keep it wherever they link to.
	Own bool
}

// spelled returns a path as the files there spell it, in whichever letter case.
func spelled(fsys fs.FS, name string) (found string) {
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(fsys, cmp.Or(found, "."))
		as := part
		for _, entry := range entries {
			if entry.Name() == part {
				as = part
				break
			} else if strings.EqualFold(entry.Name(), part) {
				as = entry.Name()
			}
		}
		found = path.Join(found, as)
	}
	return found
}

// Path is where it is.
func (f Folder) Path() string {
	return filepath.Join(f.Base, spelled(os.DirFS(f.Base), Shelf), f.Name)
}

// open holds the folder, which with create is made if need be.
func (f Folder) open(create bool) (book, error) {
	dir, mode := f.Path(), fs.FileMode(0o755)
	for _, part := range []string{dir, filepath.Dir(dir)} {
		if info, err := os.Lstat(part); err == nil && !info.IsDir() && !f.Own {
			return book{}, errors.New("in a project it must be a folder, and no link")
		}
	}
	if f.Own {
		mode = 0o700
	}
	if create {
		if err := os.MkdirAll(dir, mode); err != nil {
			return book{}, err
		}
	}
	root, err := os.OpenRoot(dir)
	return book{root, mode}, err
}

// use runs a function on the open folder.
func (f Folder) use(create bool, do func(book) error) error {
	b, err := f.open(create)
	if err != nil {
		return err
	}
	defer b.Close()
	return do(b)
}

// book is an open folder.
type book struct {
	*os.Root
	mode fs.FileMode
}

func (b book) read(name string) (string, error) {
	words, err := text.ReadOptional(b.OpenFile, spelled(b.FS(), name), maxFile)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return words, err
}

// list names the Markdown files in one of its folders, in order.
func (b book) list(dir string) (names []string) {
	entries, _ := fs.ReadDir(b.FS(), spelled(b.FS(), dir))
	for _, entry := range entries {
		if !entry.IsDir() && strings.EqualFold(path.Ext(entry.Name()), ".md") && entry.Name()[0] != '.' {
			names = append(names, entry.Name())
		}
	}
	return names
}

// changing is held for a change of any file, as two teams may have one project.
var changing sync.Mutex

// change rewrites a file whole or not at all, and keeps its line ends.
func (b book) change(name string, edit func(old string) (string, error)) error {
	changing.Lock()
	defer changing.Unlock()
	old, err := b.read(name)
	if err != nil {
		return err
	}
	words, err := edit(old)
	if err != nil || words == old {
		return err
	}
	name = spelled(b.FS(), name)
	if raw, _ := b.ReadFile(name); bytes.Contains(raw, []byte("\r\n")) {
		words = strings.ReplaceAll(words, "\n", "\r\n")
	}
	return cmp.Or(b.MkdirAll(path.Dir(name), b.mode), renameio.WriteFile(name, []byte(words), b.mode&0o666, renameio.WithRoot(b.Root), renameio.WithExistingPermissions()))
}

// add puts a text at a file's end, after a gap.
func (b book) add(name, gap, words string) error {
	return b.change(name, func(old string) (string, error) {
		return strings.TrimLeft(strings.TrimRight(old, "\n")+gap+strings.TrimSpace(words), "\n") + "\n", nil
	})
}

// Specialist is one that was found.
type Specialist struct {
	Soul
	Folder Folder
	// Text is all of its SOUL.md.
	Text string
}

// Find returns the specialists on the shelf in a folder, and why others are left out.
func Find(base string, own bool) (found []Specialist, problems []error) {
	entries, _ := os.ReadDir(Folder{Base: base}.Path())
	seen := map[string]bool{}
	for _, entry := range entries {
		if entry.Type().IsRegular() || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		s, name := Specialist{Folder: Folder{base, entry.Name(), own}}, strings.ToLower(room.Slug(entry.Name()))
		err := s.Folder.use(false, func(b book) (err error) {
			if s.Text, err = text.ReadFile(b.OpenFile, spelled(b.FS(), soulFile), maxSoul); errors.Is(err, fs.ErrNotExist) {
				return errors.New("there is no such file")
			} else if err == nil {
				s.Soul, err = Parse(name, s.Text)
			}
			return err
		})
		if err == nil && seen[name] {
			err = errors.New("another folder there has that name")
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", filepath.Join(s.Folder.Path(), soulFile), err))
		} else {
			found, seen[name] = append(found, s), true
		}
	}
	return found, problems
}
