package apps

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"teamroom/room"
)

//go:embed skeleton
var skeleton embed.FS

// writeSkeleton writes a working app in a new folder, whose name is its id.
func writeSkeleton(folder string) error {
	id := strings.ToLower(room.Slug(filepath.Base(folder)))
	if id == "" {
		return errors.New("the folder's name is the app's id, so give it letters or digits")
	}
	err := os.MkdirAll(filepath.Dir(folder), 0o755)
	if err == nil {
		err = os.Mkdir(folder, 0o755)
	}
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; give a new folder", folder)
	}
	if err != nil {
		return err
	}

	entries, err := skeleton.ReadDir("skeleton")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		template, err := skeleton.ReadFile("skeleton/" + entry.Name())
		if err != nil {
			return err
		}
		content := strings.ReplaceAll(string(template), "APP-ID", id)
		if err := os.WriteFile(filepath.Join(folder, entry.Name()), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
