//go:build e2e && linux

package bench

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/room"
)

// imported is one machine whose history comes from Slack. Its figures are the daemon's CPU time, which other work moves little.
type imported struct {
	*story.Machine
	b      *testing.B
	size   int
	daemon story.Process
}

// BenchmarkImported imports an export, and then reads and searches it.
func BenchmarkImported(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			m := imported{Machine: story.Alone(b, "rin"), b: b, size: size}
			m.Run("init", "--team-name", "acme")
			m.daemon = m.Daemon()
			m.importSlack()
			m.search()
			m.read()
		})
	}
}

// BenchmarkScripts lists a folder of 1,000 scripts of 2 KB.
func BenchmarkScripts(b *testing.B) {
	m := imported{Machine: story.Alone(b, "rin"), b: b}
	m.Run("init", "--team-name", "acme")
	m.daemon = m.Daemon()
	code := strings.Repeat("echo 'one more line of the script, 40 B'\n", 50)
	for i := range 1000 {
		header := fmt.Sprintf("#!/bin/sh\n# @raycast.title Script %d\n# @raycast.mode compact\n", i)
		check(b, os.Chmod(m.Write(fmt.Sprintf("scripts/%d.sh", i), header+code), 0o700))
	}
	m.Run("script", "add", "scripts")
	took := turns(21, m.cpuOf(func() { m.Run("script", "list") }))
	row(b, "script list, of 1,000", ms(took[0].median()), "")
}

func (m imported) cpuOf(f func()) func() time.Duration {
	return func() time.Duration {
		before := m.daemon.CPU()
		f()
		return m.daemon.CPU() - before
	}
}

// slackMessage is an entry of an export's day.
type slackMessage struct {
	User   string          `json:"user"`
	TS     string          `json:"ts"`
	Thread string          `json:"thread_ts,omitempty"`
	Text   string          `json:"text"`
	Blocks json.RawMessage `json:"blocks"`
}

// wordOf returns the word of a rank. The commonest are English, so that the queries can be read.
func wordOf(rank uint64) string {
	if common := []string{"the", "and", "to", "of"}; rank < uint64(len(common)) {
		return common[rank]
	}
	return fmt.Sprintf("%.3x", room.Hash("word", fmt.Append(nil, rank)))
}

// slackDay returns 100 messages of 15 words, of which one in five is a reply.
func slackDay(start time.Time, word func() string) []slackMessage {
	const richText = `[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":%q}]}]}]`
	day := make([]slackMessage, 100)
	for i := range day {
		words := make([]string, 15)
		for j := range words {
			words[j] = word()
		}
		text := strings.Join(words, " ")
		day[i] = slackMessage{
			User: fmt.Sprint("U", i%50), TS: fmt.Sprint(start.Unix()+60*int64(i), ".000001"), Text: text, Blocks: fmt.Appendf(nil, richText, text),
		}
		if i%10 >= 8 {
			day[i].Thread = day[i/10*10].TS
		}
	}
	return day
}

// writeExport writes a zip file of 50 channels, which all span the same days from 2020-01-01 on.
func (m imported) writeExport() string {
	const channels = 50
	path := filepath.Join(m.b.TempDir(), "export.zip")
	file := crew.Must(os.Create(path))(m.b)
	packed := zip.NewWriter(file)
	create := func(name string) *json.Encoder {
		return json.NewEncoder(crew.Must(packed.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store}))(m.b))
	}
	var words []string
	for rank := range uint64(50_000) {
		words = append(words, wordOf(rank))
	}
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, uint64(len(words)-1))
	var users, listed []map[string]string
	for i := range channels {
		users = append(users, map[string]string{"id": fmt.Sprint("U", i), "name": fmt.Sprint("user", i)})
		listed = append(listed, map[string]string{"id": fmt.Sprint("C", i), "name": fmt.Sprint("channel", i)})
		for day := range m.size / channels / 100 {
			start := time.Date(2020, 1, 1+day, 9, 0, i, 0, time.UTC)
			messages := slackDay(start, func() string { return words[zipf.Uint64()] })
			check(m.b, create(fmt.Sprintf("channel%d/%s.json", i, start.Format(time.DateOnly))).Encode(messages))
		}
	}
	check(m.b, create("users.json").Encode(users))
	check(m.b, create("channels.json").Encode(listed))
	check(m.b, errors.Join(packed.Close(), file.Close()))
	return path
}

// importSlack counts the search index's work too, which ends a little after the command.
func (m imported) importSlack() {
	path := m.writeExport()
	held, done := 0, make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(50 * time.Millisecond):
				held = max(held, m.daemon.Memory())
			}
		}
	})
	took := m.cpuOf(func() {
		if out, err := m.Command("import", "slack", path).CombinedOutput(); err != nil {
			m.b.Errorf("%v: %s", err, out)
		}
		rest(story.Hosted{Machine: m.Machine})
	})()
	close(done)
	sampler.Wait()

	var stat syscall.Stat_t
	check(m.b, syscall.Stat(m.Store(), &stat))
	written, size := m.daemon.Written(), int(stat.Blocks*512)
	row(m.b, "import slack", fmt.Sprintf("%.1f s", took.Seconds()), "")
	row(m.b, "import slack: most memory", mb(held), "with mapped files: "+mb(m.daemon.PeakMemory()))
	row(m.b, "import slack: written", mb(written), fmt.Sprintf("the store: %s; %.2f×", mb(size), float64(written)/float64(size)))
}

func (m imported) search() {
	liked := story.Call(m.Machine, api.Say, api.SayInput{Text: "liked"}).ID.String()
	m.Run("react", liked, "👍")
	for i := range 200 {
		m.Run("edit", liked, fmt.Sprint("reworded ", i, strings.Repeat(" and so on", 100)))
	}
	for _, query := range []string{
		"from:user3", "from:me", "has:reaction", "has:thread", "has:thread " + wordOf(40_000), "before:2020-01-15", "on:2020-01-10", "the",
		`"the and"`, `"of of of of"`, `"the the the the the the"`, `"the and the to of"`, `"the and ` + wordOf(4) + ` the"`, "reworded",
	} {
		found := 0
		took := turns(21, m.cpuOf(func() {
			found = len(crew.Must(api.Search.List(m.b.Context(), m.Client(), api.SearchInput{Query: query}))(m.b))
		}))
		row(m.b, fmt.Sprintf("search %s (%d found)", query, found), ms(took[0].median()), "")
	}
}

func (m imported) read() {
	run := func(args ...string) func() time.Duration {
		return m.cpuOf(func() { check(m.b, m.Command(args...).Run()) })
	}
	all, export := run("read", "--all", "--everywhere")().Seconds(), run("export", "exported")().Seconds()
	row(m.b, "read --all --everywhere", fmt.Sprintf("%.1f s", all), fmt.Sprintf("export: %.1f s; %.2f×", export, all/export))
	took := turns(21, run("read", "--everywhere"), run("read", "--everywhere", "--since", "1h"))
	row(m.b, "read --everywhere", ms(took[0].median()), "with --since 1h: "+ms(took[1].median()))
}
