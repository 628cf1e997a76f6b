//go:build e2e && linux

package bench

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/room"
)

// talkTime is how long people talk after each deletion, and talkGap the time between two of their messages.
const talkTime, talkGap = 15 * time.Second, 500 * time.Millisecond

// deletion deletes messages while rin talks. The first also clears what writing the history left in free pages.
func (w *world) deletion() {
	w.sam.AwaitPresence("rin", api.Here)
	rest(w.rin, w.sam)
	slowest, written := w.talk(func() {})
	row(w.b, "talk with no deletion", fmt.Sprintf("%.1f MB written", float64(written)/1e6), "the slowest send: "+ms(slowest))

	query := api.SearchInput{Query: "from:me in:space7", Last: new(500)}
	old := crew.Must(api.Search.List(w.b.Context(), w.rin.Client(), query))(w.b)
	w.deleteWhileTalking("the first deletion", old[0].ID, old[0].Text)
	w.deleteWhileTalking("a later deletion", old[1].ID, old[1].Text)
	w.deleteWhileTalking("deleting a message with 200 edits", w.edited, w.editedText)
}

// talk calls act while rin talks. It returns the slowest send, and the bytes that rin's daemon wrote meanwhile.
func (w *world) talk(act func()) (slowest time.Duration, written int) {
	daemon := w.rin.Daemon()
	before := daemon.Written()
	slowest = timed(act)()
	for range talkTime / talkGap {
		slowest = max(slowest, timed(func() { w.say(w.rin, "meanwhile") })())
		time.Sleep(talkGap)
	}
	return slowest, daemon.Written() - before
}

// deleteWhileTalking counts the deletion among the sends, as one that came at that moment would wait for it.
func (w *world) deleteWhileTalking(what string, id room.ID, text string) {
	if !w.isOnDisk(w.rin, text) {
		w.b.Fatalf("%s: the text was never in the file", what)
	}
	slowest, written := w.talk(func() { story.Call(w.rin.Machine, api.Delete, api.MessageInput{ID: id.String()}) })
	if w.isOnDisk(w.rin, text) || w.isOnDisk(w.sam, text) {
		w.b.Errorf("%s: the text is still in a file after %s", what, talkTime)
	}
	row(w.b, what, fmt.Sprintf("%.1f MB written", float64(written)/1e6), "the slowest send: "+ms(slowest))
}

func (w *world) isOnDisk(h story.Hosted, text string) bool {
	err := exec.Command("grep", "--quiet", "--text", "--fixed-strings", strings.TrimSpace(text), h.Store()).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false
	}
	check(w.b, err)
	return true
}
