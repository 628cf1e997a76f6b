//go:build e2e && linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/room/search"
	"teamroom/room/store"
)

// diskOf is the bytes for each message that a store takes of the disk, which leaves out the end that is not yet written.
func (w *world) diskOf(h story.Hosted) string {
	var stat syscall.Stat_t
	check(w.b, syscall.Stat(h.Store(), &stat))
	return fmt.Sprintf("%d B a message", stat.Blocks*512/int64(w.size))
}

func (w *world) disk() { row(w.b, "disk", w.diskOf(w.rin), fmt.Sprintf("the text: %d B", textSize)) }

func (w *world) search() {
	const repeats = 200
	b, index, file := w.b, &search.Index{}, filepath.Join(w.b.TempDir(), "fts.db")
	sqlite := func(script string) time.Duration {
		cmd := exec.Command("sqlite3", "-bail", "-init", os.DevNull, file)
		cmd.Stdin = strings.NewReader(script)
		return timed(func() { check(b, cmd.Run()) })()
	}
	sqlite("create virtual table m using fts5(text);\n.import " + w.texts + " m\ninsert into m(m) values('optimize');")
	st := w.open(index)
	defer st.Close()
	for _, q := range [][2]string{{"a rare word", w.words[40_000]}, {"a common word", w.words[0]}, {"two words", w.words[200] + " " + w.words[300]}, {"a prefix", w.words[900][:3]}} {
		found := 0
		ours := turns(repeats, timed(func() {
			check(b, st.View(func(tx *store.Tx) error {
				query, err := search.Parse(tx, q[1])
				found = len(index.Find(tx, query, 20))
				return err
			}))
		}))
		query := fmt.Sprintf("select text from m where m match '%s' order by rowid desc limit 20;\n", q[1]+map[string]string{"a prefix": "*"}[q[0]])
		against(b, fmt.Sprintf("search, %s (%d found)", q[0], found), ours[0].median(), "FTS5", (sqlite(strings.Repeat(query, repeats+1))-sqlite(query))/repeats)
	}
}

// lateRule brings the absent admin's time-out, which is older than the whole history, and hides a tenth of it.
func (w *world) lateRule() {
	w.sam.Stop()
	rest(w.rin)
	send := timed(func() { w.say(w.rin, "meanwhile") })
	before := turns(100, send)[0]
	w.absent.Start()
	began := time.Now()
	w.absent.Run("team", "on")
	var during times
	for space, left := 1, false; space < spaces; time.Sleep(10 * time.Millisecond) {
		during = append(during, send())
		if !left && slices.ContainsFunc(crew.Must(api.Audit.List(w.b.Context(), w.rin.Client(), api.None{}))(w.b), func(e api.AuditEntry) bool { return strings.Contains(e.What, "timed peer1") }) {
			w.absent.Kill() // or its catching up would be measured too
			left = true
		}
		for ; left && space < spaces; space++ {
			newest := crew.Must(api.Read.List(w.b.Context(), w.rin.Client(), api.ReadInput{Where: api.Where{Space: fmt.Sprint("space", space)}}))(w.b)
			if slices.ContainsFunc(newest, func(m api.Message) bool { return m.Author == "peer1" }) {
				break
			}
			during = append(during, send())
		}
	}
	row(w.b, "a late rule: the slowest send meanwhile", ms(during.percentile(100)), fmt.Sprintf("without one: %s; all judged in %.1f s", ms(before.percentile(100)), time.Since(began).Seconds()))
}
