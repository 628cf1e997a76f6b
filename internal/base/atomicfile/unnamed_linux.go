package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func openUnnamed(dir string, mode fs.FileMode) (*os.File, error) {
	file, err := os.OpenFile(dir, unix.O_TMPFILE|os.O_RDWR, mode)
	if err != nil {
		return nil, err
	}
	// Without /proc it could never be given a name.
	if _, err := os.Stat(procPath(file)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func link(file *os.File, path string) error {
	if err := unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &fs.PathError{Op: "link", Path: path, Err: err}
	}
	return nil
}

func procPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
