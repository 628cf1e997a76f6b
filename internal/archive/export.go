// Package archive brings a Slack export into a room.
//
// An export is only read, never unpacked, and its files are read one entry at a time.
// The limits on what that may cost are in list.go.
package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"teamroom/internal/base/paths"
)

// The files that list people and conversations.
var (
	userLists    = []string{"org_users.json", "users.json"}
	channelLists = []string{"channels.json", "groups.json", "mpims.json", "dms.json"}
)

// export is a Slack export, zipped or not.
type export struct {
	fs.FS
	io.Closer
	// workspaces are the folders that have lists: the export's own, and in an Enterprise Grid those under teams/.
	workspaces []workspace
	// read counts the bytes of each file that has been read, once each, and total is their sum.
	read  map[string]int64
	total int64
}

// workspace is a folder with lists of people and conversations, and a folder for each conversation.
type workspace struct {
	path string
	// folders holds the paths of its folders, by their folderKey.
	folders map[string]string
}

func openExport(name string) (*export, error) {
	x := &export{read: map[string]int64{}}
	if err := x.open(name); err != nil {
		return nil, err
	}
	err := x.findWorkspaces(".", 0)
	if err == nil && len(x.workspaces) == 0 {
		err = fmt.Errorf("%s is not a Slack export, as it has no channels.json", name)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	return x, nil
}

func (x *export) open(name string) error {
	if err := paths.Refusal(name); err != nil {
		return err
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file or folder %s", name)
	case err != nil:
		return err
	case info.IsDir():
		root, err := os.OpenRoot(name)
		if err != nil {
			return err
		}
		x.FS, x.Closer = root.FS(), root
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a folder nor a zip file", name)
	}
	zipped, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("%s is neither a folder nor a whole zip file: %w", name, err)
	}
	if slices.ContainsFunc(zipped.File, func(f *zip.File) bool { return strings.Count(f.Name, "/") > maxFolderDepth }) {
		return errors.Join(fmt.Errorf("%s is not a Slack export, as its folders are over %d deep", name, maxFolderDepth), zipped.Close())
	}
	if unpacksBeyond(zipped.File, max(smallExportBytes, maxUnpackRatio*uint64(info.Size()))) {
		err := fmt.Errorf("%s unpacks to over %d times its size, far more than Slack's exports do; if you trust it, unpack it and import the folder", name, maxUnpackRatio)
		return errors.Join(err, zipped.Close())
	}
	x.FS, x.Closer = zipped, zipped
	return nil
}

// unpacksBeyond reports whether the JSON in a zip file has more bytes than a limit. A file
// that understates its size fails when it is read.
func unpacksBeyond(files []*zip.File, limit uint64) bool {
	for _, f := range files {
		if !strings.Contains(strings.ToLower(f.Name), ".json") {
			continue
		}
		if f.UncompressedSize64 > limit {
			return true
		}
		limit -= f.UncompressedSize64
	}
	return false
}

// findWorkspaces looks in a folder and its teams/, or one level down if the export was packed within a folder.
func (x *export) findWorkspaces(folder string, depth int) error {
	entries, err := fs.ReadDir(x, folder)
	if err != nil {
		return err
	}
	found := workspace{path: folder, folders: map[string]string{}}
	hasLists := false
	var within []string
	for _, entry := range entries {
		name := entry.Name()
		hasLists = hasLists || slices.Contains(userLists, name) || slices.Contains(channelLists, name)
		if strings.HasPrefix(name, ".") || name == "__MACOSX" || !x.isFolder(folder, entry) {
			continue
		}
		found.folders[folderKey(name)] = path.Join(folder, name)
		within = append(within, path.Join(folder, name))
	}
	if hasLists {
		x.workspaces = append(x.workspaces, found)
	}
	for _, inner := range within {
		isTeams := path.Base(inner) == "teams" && depth <= 1
		isWrapped := !hasLists && depth == 0
		isTeam := path.Base(folder) == "teams" && depth <= 2
		if !isTeams && !isWrapped && !isTeam {
			continue
		}
		if err := x.findWorkspaces(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// isFolder takes any link for a folder that cannot be told from one, so that reading it reports why.
func (x *export) isFolder(parent string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := fs.Stat(x, path.Join(parent, entry.Name()))
	return err != nil || info.IsDir()
}

// folderKey is the same for each way in which a folder's name gets spelled: macOS
// decomposes its accents, and some programs unzip UTF-8 as code page 437.
func folderKey(name string) string {
	original, err := charmap.CodePage437.NewEncoder().String(norm.NFC.String(name))
	if err == nil && strings.ToValidUTF8(original, "") == original {
		name = original
	}
	return norm.NFC.String(name)
}

// dayFiles returns the JSON files in a conversation's folder, by name and so by date.
func (x *export) dayFiles(folder string) ([]string, error) {
	entries, err := fs.ReadDir(x, folder)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && strings.EqualFold(path.Ext(entry.Name()), ".json") {
			files = append(files, path.Join(folder, entry.Name()))
		}
	}
	return files, nil
}
