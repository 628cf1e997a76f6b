package blob

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// errOvertaken says that a file was opened while a piece of it was on its way.
var errOvertaken = errors.New("the file has been fetched further meanwhile")

// MinPiece is the least of a file that a machine gives at once, unless the file ends sooner.
const MinPiece = 4 << 10

// extend adds a piece to a file's part, and with the last makes that its copy. A wrong part is removed.
// The file is claimed only for this, so whoever opens it never waits for a slow machine's answer.
func (fs *Files) extend(ctx context.Context, f *smallFile, offset int64, data []byte) error {
	path := filepath.Join(fs.dir, f.name)
	release, err := fs.claim(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	if exists(path) || sizeOf(path+partSuffix) != f.have {
		return errOvertaken
	}
	part, err := fs.openPart(f.message, path)
	if err != nil {
		return err
	}
	defer part.Close()
	discard := func() error { return errors.Join(errWrong, os.RemoveAll(part.Name())) }

	have := offset + int64(len(data))
	if have > f.file.Size || have < f.file.Size && len(data) < MinPiece {
		return discard()
	}
	if _, err := part.Write(data[min(f.have-offset, int64(len(data))):]); err != nil || have < f.file.Size {
		return err
	}
	err = CopyChecked(io.Discard, io.NewSectionReader(part, 0, have+1), f.file)
	if errors.Is(err, ErrDamaged) {
		return discard()
	}
	if err != nil {
		return err
	}
	if err := fs.commitPart(f.message, part, path); err != nil {
		return err
	}
	return removeBadCopies(path)
}
