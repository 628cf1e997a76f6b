package tui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/lab/story"
	"teamroom/tui"
)

// loop is the update loop. Each message costs an update and a whole frame.
type loop struct {
	model  tea.Model
	posted chan tea.Msg
	frame  string
}

func (l *loop) send(msg tea.Msg) {
	l.model.Update(msg)
	l.frame = l.model.View().Content
	if len(l.posted) > 0 {
		l.send(<-l.posted)
	}
}

func (l *loop) until(text string) {
	for !strings.Contains(l.frame, text) {
		l.send(<-l.posted)
	}
}

// crowded has 100,000 messages in two spaces, of which one in five has markup.
func crowded(b *testing.B) *story.Machine {
	rin := story.Alone(b, "rin")
	rin.Write("export/channels.json", `[{"name":"general"},{"name":"ship"}]`)
	for _, space := range []string{"general", "ship"} {
		var day []string
		for n := range 50_000 {
			text := "The build is green again, and the release goes out after lunch if nobody objects to it."
			if n%5 == 0 {
				text = "Try *this* with `go test`:\n```func main() {\n\tprintln(1)\n}```"
			}
			day = append(day, fmt.Sprintf(`{"ts":"%d.0","user":"u%d","text":%q}`, 1_700_000_000+90*n, n%3, fmt.Sprint(text, " ", space, n)))
		}
		rin.Write("export/"+space+"/day.json", "["+strings.Join(day, ",")+"]")
	}
	rin.Run("import", "slack", "export")
	return rin
}

func BenchmarkScreen(b *testing.B) {
	rin := crowded(b)
	l := &loop{posted: make(chan tea.Msg, 1024)}
	l.model = tui.NewModel(b.Context(), tui.Options{Client: rin.Client(), Env: rin.Env}, func(msg tea.Msg) { l.posted <- msg })
	l.model.Init()
	l.send(tea.WindowSizeMsg{Width: 200, Height: 60})
	l.until("general49999")

	b.Run("keystroke", func(b *testing.B) {
		for n := 1; b.Loop(); n++ {
			if l.send(tea.KeyPressMsg{Code: 'a', Text: "a"}); n%100 == 0 {
				l.send(tea.KeyPressMsg{Code: 'u', Mod: tea.ModCtrl})
			}
		}
	})
	b.Run("switch", func(b *testing.B) {
		for b.Loop() {
			to, row := "general49999", '1'
			if strings.Contains(l.frame, to) {
				to, row = "ship49999", '2'
			}
			l.send(tea.KeyPressMsg{Code: row, Mod: tea.ModAlt})
			l.until(to)
		}
	})
	b.Run("scroll", func(b *testing.B) {
		for b.Loop() {
			// A step that finds the window's end waits for the next window.
			before := l.frame
			for l.send(tea.MouseWheelMsg{X: 100, Y: 20, Button: tea.MouseWheelUp}); l.frame == before; l.send(tea.MouseWheelMsg{X: 100, Y: 20, Button: tea.MouseWheelUp}) {
				l.send(<-l.posted)
			}
		}
	})
	b.Run("idle", func(b *testing.B) {
		screen := rin.Open(200, 60)
		defer screen.Kill()
		time.Sleep(time.Second)
		before := len(screen.Raw())
		for b.Loop() {
			time.Sleep(10 * time.Second)
		}
		b.ReportMetric(float64(len(screen.Raw())-before), "bytes-drawn")
	})
}

// BenchmarkLongField times a key, with its whole frame, while the field holds 60 KB.
func BenchmarkLongField(b *testing.B) {
	const size = 60_000
	filled := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	texts := []struct{ name, text string }{
		{"lines", filled("The build is green again, and the release goes out after lunch.\n")},
		{"one-line", filled("The build is green again. ")},
		{"one-word", filled("c2VjcmV0")},
		{"japanese", filled("ビルドは再び成功しました。")},
		{"markdown", filled("Try *this*:\n\n```go\nfunc main() {}\n```\n\n- and then that\n")},
		{"in-code", "```\n" + filled("\tat main.run(main.go:12)\n")},
	}
	rin := story.Alone(b, "rin")
	rin.Run("say", "ready")
	l := &loop{posted: make(chan tea.Msg, 1024)}
	l.model = tui.NewModel(b.Context(), tui.Options{Client: rin.Client(), Env: rin.Env}, func(msg tea.Msg) { l.posted <- msg })
	l.model.Init()
	l.send(tea.WindowSizeMsg{Width: 200, Height: 60})
	l.until("ready")
	keys := []tea.KeyPressMsg{{Code: 'a', Text: "a"}, {Code: tea.KeyLeft}, {Code: tea.KeyRight}, {Code: tea.KeyBackspace}}
	for _, each := range texts {
		b.Run(each.name, func(b *testing.B) {
			l.send(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
			l.send(tea.PasteMsg{Content: each.text + "§"})
			l.until("§")
			for n := 0; b.Loop(); n++ {
				l.send(keys[n%len(keys)])
			}
		})
	}
}
