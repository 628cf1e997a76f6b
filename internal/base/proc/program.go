package proc

import (
	"syscall"

	"github.com/google/renameio/v2"
)

// WriteProgram writes a file that only its owner can read or run, and that can be run at once.
//
// A child that is forked while the file is open holds it open until it starts its own program, and for
// that long Linux refuses to run the file as "text file busy". So no child is forked meanwhile.
func WriteProgram(path string, content []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return renameio.WriteFile(path, content, 0o700)
}
