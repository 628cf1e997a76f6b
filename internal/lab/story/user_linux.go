package story

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// nobody is the id of the user, and of the group, that own nothing on Debian and Ubuntu.
const nobody = 65534

// handOverScript takes a user's id, a home to give to that user, and folders to let anyone into.
// A link in those to a program that is out of the user's reach becomes a copy.
const handOverScript = `
chown -R "$1:$1" "$2"
chmod a+rx "$(dirname "$2")"
id=$1
shift 2
for folder; do
  chmod a+rx "$folder"
  for link in "$folder"/*; do
    [ -L "$link" ] || continue
    setpriv --reuid="$id" --regid="$id" --clear-groups test -x "$link" || cp --remove-destination "$(readlink -f "$link")" "$link"
  done
done`

// DropRoot has Run, Try, Sh and Shell, and so the daemon, run as an ordinary user beside root's tailscaled.
// Call it once the machine has its programs, and before its daemon starts.
// Where the tests were not started by root, their namespace has only one user, and it changes nothing.
func (h Hosted) DropRoot() {
	h.t.Helper()
	ranges, err := os.ReadFile("/proc/self/uid_map")
	if err != nil {
		h.t.Fatal(err)
	}
	if strings.HasSuffix(strings.TrimSpace(string(ranges)), " 1") {
		h.t.Log("this namespace has only one user, so the commands run as its root")
		return
	}
	args := []string{"-ec", handOverScript, "sh", strconv.Itoa(nobody), h.Home, filepath.Dir(h.Host.Socket)}
	args = append(args, filepath.SplitList(h.Env.Get("PATH"))...)
	if out, err := exec.Command("sh", args...).CombinedOutput(); err != nil {
		h.t.Fatalf("cannot hand %s's machine to an ordinary user: %v: %s", h.Name, err, out)
	}
	h.user = &syscall.Credential{Uid: nobody, Gid: nobody}
}
