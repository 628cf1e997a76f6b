package codex

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"teamroom/agents/driver"
)

// readsByTool reports whether a turn has files but no shell, which is Codex's own way to read.
func readsByTool(t driver.Turn) bool { return t.Kind == driver.Review || t.NoCommands }

// readTool is what such a turn has in its place.
const readTool = `[{"type":"function","name":"read","description":"Read a file of the worktree, or list a folder of it.",
"inputSchema":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}]`

const maxRead = 256 << 10

func read(tree, path string) (string, error) {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.OpenFile(filepath.Clean(strings.TrimPrefix(path, tree+"/")), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	entries, notFolder := file.ReadDir(-1)
	if notFolder != nil {
		content, err := io.ReadAll(io.LimitReader(file, maxRead))
		return string(content), err
	}
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(fs.FormatDirEntry(entry) + "\n")
	}
	return list.String(), nil
}
