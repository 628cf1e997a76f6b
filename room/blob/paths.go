package blob

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"teamroom/internal/base/atomicfile"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/paths"
	"teamroom/room"
)

// Where keys live: folders and files under a home, and names anywhere.
var (
	keyPlaces = []string{
		".ssh", ".aws", ".gnupg", ".kube", ".azure", ".docker/config.json", ".config/gcloud", ".config/gh", ".password-store",
		".netrc", ".git-credentials", ".npmrc", ".pypirc", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
		".local/share/opencode/auth.json",
		"Library/Keychains", ".local/share/keyrings", ".local/share/kwalletd",
	}
	keyNames = lazyregexp.New(`(?i)/(\.(ssh|aws|gnupg)/.*|\.env(rc|\..*)?|[^/]*\.(env|keychain|keychain-db|keyring|kdbx)|` +
		`id_(rsa|dsa|ecdsa|ed25519)(_sk)?)$|^/proc/`)
	envExample = lazyregexp.New(`(?i)/\.env\.(example|sample|template)$`)
)

// More names of key files, and of their examples, as they are found within projects.
var (
	projectKeyNames = lazyregexp.New(`(?i)/(\.pgpass|[^/]*\.(p12|pfx|jks|keystore))$`)
	projectExample  = lazyregexp.New(`(?i)[/._-](example|sample|template|dist)(\.[^/]*)?$`)
)

// IsKeyFile reports whether a path within a project has the name of a file that is made to hold keys.
func IsKeyFile(path string) bool {
	path = "./" + strings.ToLower(path)
	// Most projects' .npmrc has only settings.
	if projectExample.MatchString(path) || filepath.Base(path) == ".npmrc" {
		return false
	}
	return keyNames.MatchString(path) || projectKeyNames.MatchString(path) ||
		slices.ContainsFunc(keyPlaces, func(place string) bool { return strings.Contains(path+"/", "/"+strings.ToLower(place)+"/") })
}

// Guard opens files that are to be attached.
type Guard struct {
	// Home is the owner's, and State teamroom's own folder.
	Home, State string
}

// Places lists the folders and files where keys live.
func (g Guard) Places() []string {
	places := []string{filepath.Join(g.State, "data"), filepath.Join(g.State, "self")}
	for _, place := range keyPlaces {
		places = append(places, filepath.Join(g.Home, place))
	}
	return places
}

// Why Open refuses a path that names nothing, and one that names a folder or a device.
var (
	ErrNoFile     = errors.New("there is no file")
	ErrNotRegular = errors.New("no ordinary file")
)

// Open opens a file at an absolute path, unless it is where keys live, by that
// path or by any link.
func (g Guard) Open(path string) (*os.File, error) {
	file, err := g.open(path)
	return file, paths.Explain(err, runtime.GOOS)
}

func (g Guard) open(path string) (*os.File, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w %s", ErrNoFile, path)
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return nil, err
	case g.secret(path) || g.secret(resolved) || g.linked(resolved, info):
		return nil, fmt.Errorf("%s is where keys live, and is never attached; if it is safe to share, copy it elsewhere under another name", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is %w; to send a folder, pack it first", path, ErrNotRegular)
	case hasOtherNames(info):
		return nil, fmt.Errorf("%s has hard links, of which one may be where keys live; attach a copy of it", path)
	case info.Size() > room.MaxFileSize:
		return nil, fmt.Errorf("%s: %w", path, ErrTooLarge)
	}
	return os.OpenFile(resolved, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
}

func hasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func (g Guard) secret(path string) bool {
	inState := paths.MayBeWithin(g.State, path) && !paths.Within(filepath.Join(g.State, "worktrees"), path)
	if inState || keyNames.MatchString(path) && !envExample.MatchString(path) {
		return true
	}
	return slices.ContainsFunc(g.Places(), func(place string) bool {
		resolved, err := filepath.EvalSymlinks(place)
		return paths.MayBeWithin(place, path) || err == nil && paths.MayBeWithin(resolved, path)
	})
}

// linked reports whether a file is one of those where keys live, or of the .env
// files beside it, under another name, as when it is the target of a link there.
func (g Guard) linked(path string, info fs.FileInfo) (found bool) {
	beside, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".env*"))
	for _, place := range append(g.Places(), slices.DeleteFunc(beside, envExample.MatchString)...) {
		resolved, _ := filepath.EvalSymlinks(place)
		_ = filepath.WalkDir(resolved, func(other string, _ fs.DirEntry, _ error) error {
			if same, err := os.Stat(other); err == nil && os.SameFile(info, same) {
				found = true
			}
			return nil
		})
	}
	return found
}

// SafeName makes a file's name of anything: one that is in no other folder, is
// not hidden, and is no flag.
func SafeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return '_'
		}
		return r
	}, strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:]))
	if len(name) > 200 {
		name = strings.ToValidUTF8(name[:150]+"…"+name[len(name)-40:], "")
	}
	if name == "" || strings.ContainsAny(name[:1], ".-") {
		return "_" + name
	}
	return name
}

// Save copies a file into a folder under a name that nothing there has, and
// returns its path. The copy cannot be run.
func Save(from, folder, name string) (string, error) {
	source, err := os.Open(from)
	if err != nil {
		return "", err
	}
	defer source.Close()
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", paths.Explain(err, runtime.GOOS)
	}
	file, err := atomicfile.Create(folder, 0o644)
	if err != nil {
		return "", paths.Explain(err, runtime.GOOS)
	}
	defer file.Discard()
	if _, err := io.Copy(file, source); err != nil {
		return "", err
	}
	name = SafeName(name)
	stem, path := strings.TrimSuffix(name, filepath.Ext(name)), filepath.Join(folder, name)
	for n := 2; ; n++ {
		err := file.CommitNew(path)
		if !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(folder, fmt.Sprintf("%s (%d)%s", stem, n, filepath.Ext(name)))
	}
}
