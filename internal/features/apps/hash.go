package apps

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	maxFiles       = 20_000
	maxMiB         = 200
	executableBits = 0o111
)

// fileHasher writes what stands for a file's content in a hash.
type fileHasher func(hash io.Writer, root *os.Root, name string, info fs.FileInfo) error

func bySizeAndTime(hash io.Writer, _ *os.Root, _ string, info fs.FileInfo) error {
	_, err := fmt.Fprintln(hash, info.ModTime().UnixNano())
	return err
}

func byContent(hash io.Writer, root *os.Root, name string, _ fs.FileInfo) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(hash, file)
	return err
}

// hashFolder hashes all in a folder but .git: each name, mode, link and size, and what hashFile gives for each file.
func hashFolder(folder string, hashFile fileHasher) (sum string, files int, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", 0, err
	}
	defer root.Close()

	hash := sha256.New()
	var size int64
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return fmt.Errorf("%s is no ordinary file, or a link that leads out of the folder; make a Python environment with `venv --copies`",
				filepath.Join(folder, name))
		}
		files++
		size += info.Size()
		if files > maxFiles || size > maxMiB<<20 {
			return fmt.Errorf("an app may have %d files and %d MiB", maxFiles, maxMiB)
		}

		link, _ := root.Readlink(name) // it is empty for what is no link
		fmt.Fprintf(hash, "%q %q %v\n", name, link, info.Mode()&executableBits)
		if info.IsDir() {
			return nil // a link to a folder, whose files are hashed where they are
		}
		fmt.Fprintln(hash, info.Size())
		return hashFile(hash, root, name, info)
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), files, err
}
