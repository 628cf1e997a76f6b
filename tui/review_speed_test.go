package tui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/tui"
)

func (l *loop) press(keys ...tea.KeyPressMsg) {
	for _, key := range keys {
		l.send(key)
	}
}

func letter(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Text: string(r)} }

var ctrlX = tea.KeyPressMsg{Code: 'x', Mod: tea.ModCtrl}

// withScribe returns a machine that has a project, and a specialist for it.
func withScribe(b *testing.B) (*story.Machine, *model.Model) {
	rin := story.Alone(b, "rin")
	scripted := rin.AddEndpoint()
	rin.Dir = rin.Repo("weather")
	rin.Run("space", "add", "weather", ".")
	rin.Run("specialist", "add", "scribe", "--duties", "Write", "--boundaries", "None", "--engine", "small")
	return rin, scripted
}

func openLoop(tb testing.TB, rin *story.Machine, link string) *loop {
	l := &loop{posted: make(chan tea.Msg, 1024)}
	l.model = tui.NewModel(tb.Context(), tui.Options{Client: rin.Client(), Env: rin.Env, Link: link}, func(msg tea.Msg) { l.posted <- msg })
	l.model.Init()
	l.send(tea.WindowSizeMsg{Width: 160, Height: 45})
	return l
}

// ownSource returns some lines of this project's own Go.
func ownSource(b *testing.B, count int) []string {
	var lines []string
	for len(lines) < count {
		for _, path := range crew.Must(filepath.Glob("*/*.go"))(b) {
			lines = append(lines, strings.Split(string(crew.Must(os.ReadFile(path))(b)), "\n")...)
		}
	}
	return lines[:count]
}

// BenchmarkReview has a diff of 40 files, to which a person has added some lines in all.
func BenchmarkReview(b *testing.B) {
	for _, size := range []int{2_000, 20_000, 200_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			rin, scripted := withScribe(b)
			scripted.Play(writeFile("a.txt", "first line of the diff\n"), model.Say("Written."))
			thread := story.Rows[api.Message](rin, "ask", "scribe", "write")[0].Thread.String()
			checkout := strings.TrimPrefix(rin.Run("checkout", thread), rin.Home)
			const files = 40
			source := ownSource(b, size)
			for i := range files {
				rin.Write(fmt.Sprintf("%s/part%d.go", checkout, i), strings.Join(source[i*size/files:(i+1)*size/files], "\n")+"\n")
			}
			rin.Run("handback", "--add", "--yes", thread)
			l := openLoop(b, rin, rin.Run("link", "--thread", thread))
			l.until("Ready to review")

			b.Run("open", func(b *testing.B) {
				for b.Loop() {
					l.press(ctrlX, letter('d'))
					l.until("first line of the diff")
					l.press(letter('q'))
				}
			})
			b.Run("scroll", func(b *testing.B) {
				l.press(ctrlX, letter('d'))
				l.until("first line of the diff")
				for n := 1; b.Loop(); n++ {
					l.press(letter('j'))
					if n%size == 0 {
						l.press(letter('g'))
					}
				}
			})
		})
	}
}

// BenchmarkBoard has requests that wait for an agent which is at work. Each is a piece of work.
func BenchmarkBoard(b *testing.B) {
	for _, size := range []int{100, 1_000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			rin, scripted := withScribe(b)
			scripted.Play(model.Say("Thinking").Until(b.Context().Done()))
			for n := range size {
				story.Call(rin, api.Say, api.SayInput{Where: api.Where{Space: "weather"}, Text: fmt.Sprint("@scribe show the forecast for day ", n)})
			}
			l := openLoop(b, rin, "")
			l.until("╭")
			for b.Loop() {
				l.press(ctrlX, letter('j'))
				l.until("discard")
				// The rows below the first screen arrive later, and would count towards the next opening.
				b.StopTimer()
				l.until(fmt.Sprintf("· %d open", size))
				l.press(letter('q'))
				b.StartTimer()
			}
		})
	}
}
