//go:build e2e && linux

package bench

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// probes are letters that nothing draws unless it is given them.
var probes = strings.Split("αβγδεζηθικλμνξπρστυφχψω", "")

// screen is a program on a terminal that emulates nothing, and so costs next to nothing.
type screen struct {
	b   *testing.B
	cmd *exec.Cmd
	pty *os.File

	mu          sync.Mutex
	wanted, raw string
	shown       chan time.Time
}

// show starts a program, and returns once it has drawn a text.
func show(b *testing.B, h story.Hosted, cmd *exec.Cmd, text string) (*screen, time.Duration) {
	s := &screen{b: b, cmd: cmd, shown: make(chan time.Time, 1)}
	cmd.Dir, cmd.Env = h.Dir, h.Env
	return s, s.until(text, func() {
		check(b, h.Host.Do(func() (err error) {
			s.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
			return err
		}))
		go func() { _, _ = io.Copy(s, s.pty) }()
	})
}

func (s *screen) Write(p []byte) (int, error) {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raw = s.raw[max(0, len(s.raw)-256):] + string(p); s.wanted != "" && strings.Contains(ansi.Strip(s.raw), s.wanted) {
		s.wanted = ""
		s.shown <- now
	}
	return len(p), nil
}

// until is the time from an act until a text is drawn.
func (s *screen) until(text string, act func()) time.Duration {
	s.mu.Lock()
	s.wanted, s.raw = text, ""
	s.mu.Unlock()
	began := time.Now()
	act()
	select {
	case at := <-s.shown:
		return at.Sub(began)
	case <-time.After(30 * time.Second):
		s.b.Fatalf("%s never drew %q", s.cmd, text)
		return 0
	}
}

func (s *screen) press(keys string) { crew.Must(s.pty.WriteString(keys))(s.b) }

func (s *screen) close() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
	_ = s.pty.Close()
}

// pause is a typist's, which keeps no step with a program's frames.
func pause() { time.Sleep(20*time.Millisecond + rand.N(20*time.Millisecond)) }

// echo returns a trial of one key.
func (s *screen) echo() func() time.Duration {
	n := 0
	return func() time.Duration {
		if n++; n%len(probes) == 0 {
			s.press(term.CtrlU)
			pause()
		}
		pause()
		return s.until(probes[n%len(probes)], func() { s.press(probes[n%len(probes)]) })
	}
}

func (w *world) commands() {
	run := func(program string, args ...string) func() time.Duration {
		return timed(func() {
			cmd := exec.Command(program, args...)
			cmd.Dir, cmd.Env = w.rin.Dir, w.rin.Env
			check(w.b, cmd.Run())
		})
	}
	all := turns(60, run(floor(w.b, "glamour")), run(w.rin.Program, "version"), run(w.rin.Program, "say", "from a script"))
	glamour, version, say := all[0].median(), all[1].median(), all[2].median()
	row(w.b, "version", ms(version), fmt.Sprintf("importing Glamour: %s; %s more", ms(glamour), ms(version-glamour)))
	row(w.b, "say", ms(say), fmt.Sprintf("version: %s; %s more", ms(version), ms(say-version)))
}

func (w *world) firstFrames() {
	w.say(w.rin, "newest")
	first := func(text, program string, args ...string) func() time.Duration {
		return func() time.Duration {
			s, took := show(w.b, w.rin, exec.Command(program, args...), text)
			s.close()
			pause()
			return took
		}
	}
	ours := first("newest", w.rin.Program)
	all := turns(21, ours, first("WeeChat", "weechat", "--dir", w.b.TempDir()))
	against(w.b, "first frame", all[0].median(), "WeeChat", all[1].median())
	cold := turns(9, func() time.Duration { rest(w.rin); w.rin.Stop(); return ours() })
	row(w.b, "first frame, daemon stopped", ms(cold[0].median()), "")
}

func (w *world) screens() {
	b := w.b
	scripted := w.sam.AddEndpoint()
	w.sam.Write("weather/.teammates/scribe/SOUL.md", "## Duties\nWrite the manual.\n## Boundaries\nOnly that.\n## Owns\n- docs/**\n")
	w.sam.Run("space", "add", "general", w.sam.Repo("weather"))
	w.rin.AwaitOutput("scribe", "specialists")
	rins, _ := show(b, w.rin, w.rin.Command(), "general")
	defer rins.close()
	sams, _ := show(b, w.sam, w.sam.Command(), "general")
	var n rune
	sent := turns(101, func() time.Duration {
		n++
		probe := string('Ā' + n) // one new letter, as only the cells that change are drawn
		sams.until(probe, func() { sams.press(probe) })
		pause()
		defer pause()
		return rins.until(probe, func() { sams.press(term.Enter) })
	})
	sams.close()
	row(b, "Enter to a teammate's screen", ms(sent[0].median()), "p95: "+ms(sent[0].percentile(95)))

	bare, _ := show(b, w.rin, exec.Command(floor(b, "tea")), "ready")
	defer bare.close()
	weechat, _ := show(b, w.rin, exec.Command("weechat", "--dir", b.TempDir()), "WeeChat")
	defer weechat.close()
	echoes := []func() time.Duration{rins.echo(), bare.echo(), weechat.echo()}
	printEchoes := func(room string, keys []times) {
		against(b, "key to echo, p95, "+room, keys[0].percentile(95), "bare Bubble Tea", keys[1].percentile(95))
		against(b, "key to echo, p95, "+room, keys[0].percentile(95), "WeeChat", keys[2].percentile(95))
		against(b, "key to echo, median, "+room, keys[0].median(), "WeeChat", keys[2].median())
	}
	printEchoes("in a quiet room", turns(100, echoes...))

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	scripted.Play(model.Say("streaming").Until(ctx.Done()).Dripping(time.Tick(20 * time.Millisecond)))
	var talking sync.WaitGroup
	said, began := 0, time.Now()
	rins.until("and so on", func() { w.say(w.sam, "@scribe go on") })
	talking.Go(func() {
		for tick := time.Tick(10 * time.Millisecond); ctx.Err() == nil; <-tick {
			if _, err := api.Say.Call(ctx, w.sam.Client(), api.SayInput{Text: w.text()}); err == nil {
				said++
			}
		}
	})
	time.Sleep(time.Second) // until the screen is scrolling
	keys := turns(200, echoes...)
	stop()
	talking.Wait()
	printEchoes(fmt.Sprintf("at %.0f messages a second", float64(said)/time.Since(began).Seconds()), keys)
	row(b, "memory after that", fmt.Sprintf("daemon %s, TUI %s", mb(w.rin.Daemon().Memory()), mb(story.Process(rins.cmd.Process.Pid).Memory())), "bare Bubble Tea: "+mb(story.Process(bare.cmd.Process.Pid).Memory()))
}
