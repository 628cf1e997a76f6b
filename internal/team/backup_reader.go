package team

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"teamroom/room/blob"
)

// A backup is a zip file with this comment. It has self/, and each team's key,
// store, rules, attached files and private memories in a folder of its own under
// data/, the current team last. A team that is Refilled has that mark there too.
// Nothing is compressed, so that a damaged byte spoils no other.
const backupMark = "teamroom backup 1"

func teamFolder(index int) string { return fmt.Sprintf("data/%03d", index) }

// errDamagedEntry is a file in a backup that is missing, or does not match its checksum.
var errDamagedEntry = errors.New("it is damaged in the backup")

// backupReader reads what it can of a backup that may be damaged.
type backupReader struct {
	file    *os.File
	entries map[string]*zip.File
}

func openBackup(name string) (*backupReader, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	b := &backupReader{file: file, entries: map[string]*zip.File{}}
	archive, err := zip.NewReader(file, info.Size())
	if err == nil && !overlaps(archive.File, uint64(info.Size())) {
		for _, entry := range archive.File {
			b.entries[entry.Name] = entry
		}
		// The mark itself may be what is damaged.
		if archive.Comment == backupMark || b.entries[path.Join(teamFolder(0), keyFile)] != nil {
			return b, nil
		}
	}
	b.close()
	return nil, fmt.Errorf("%s is no teamroom backup, or is cut short, or its list of files is damaged", name)
}

// overlaps reports whether a zip file's entries claim its bytes many times over, so that a restore could fill the disk.
// A damaged size can claim all of the file, and a few of those must not make the rest unreadable.
func overlaps(entries []*zip.File, fileSize uint64) bool {
	const mostTimes = 4
	var claimed uint64
	for _, entry := range entries {
		claimed += min(entry.CompressedSize64, fileSize)
	}
	return claimed > mostTimes*fileSize
}

func (b *backupReader) close() { _ = b.file.Close() } // it was only read

func (b *backupReader) names() []string { return slices.Sorted(maps.Keys(b.entries)) }

// teamFolders lists the folders that have a store, in order.
func (b *backupReader) teamFolders() []string {
	var folders []string
	for _, name := range b.names() {
		if path.Base(name) == storeFile && path.Dir(path.Dir(name)) == "data" {
			folders = append(folders, path.Dir(name))
		}
	}
	return folders
}

// hasSoundName reports whether an entry is named alike in the list of files and in front of its content.
// No checksum covers a name.
func (b *backupReader) hasSoundName(name string) bool {
	const longestExtra = 64 // what may lie between the name and the content
	end, err := b.entries[name].DataOffset()
	if err != nil {
		return false
	}
	header := make([]byte, min(end, int64(len(name)+longestExtra)))
	_, err = b.file.ReadAt(header, end-int64(len(header)))
	return err == nil && bytes.Contains(header, []byte(name))
}

func (b *backupReader) open(name string) (io.Reader, error) {
	entry := b.entries[name]
	if entry == nil {
		return nil, errDamagedEntry
	}
	content, err := entry.OpenRaw()
	if err != nil {
		return nil, errDamagedEntry
	}
	return content, nil
}

// copy writes all that there is of an entry, and only then fails if it is damaged.
func (b *backupReader) copy(to io.Writer, name string) error {
	content, err := b.open(name)
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.Copy(io.MultiWriter(to, sum), content); err != nil {
		return err
	}
	if sum.Sum32() != b.entries[name].CRC32 {
		return errDamagedEntry
	}
	return nil
}

// readSeed returns the seed of a team's key, which is short enough for its checksum to correct one byte.
// If it still does not match, either of the two may be what is damaged.
func (b *backupReader) readSeed(folder string) (seed []byte, matches bool, err error) {
	name := path.Join(folder, keyFile)
	content, err := b.open(name)
	if err != nil {
		return nil, false, err
	}
	seed = make([]byte, ed25519.SeedSize)
	if _, err := io.ReadFull(content, seed); err != nil {
		return nil, false, errDamagedEntry
	}
	for i := range seed {
		candidate := bytes.Clone(seed)
		for value := range 256 {
			candidate[i] = byte(value)
			if crc32.ChecksumIEEE(candidate) == b.entries[name].CRC32 {
				return candidate, true, nil
			}
		}
	}
	return seed, false, nil
}

// restoreAttachment brings in a file, if it is the right one. It fails with fs.ErrNotExist if the backup has no copy.
func (b *backupReader) restoreAttachment(files *blob.Files, a blob.Attachment) error {
	for index := 0; b.entries[path.Join(teamFolder(index), storeFile)] != nil; index++ {
		name := path.Join(teamFolder(index), filesFolder, a.CopyName())
		if b.entries[name] == nil {
			continue
		}
		content, err := b.open(name)
		if err != nil {
			return err
		}
		err = files.Put(a, content)
		if errors.Is(err, blob.ErrDamaged) {
			return errDamagedEntry
		}
		return err
	}
	return fs.ErrNotExist
}
