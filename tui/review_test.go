package tui_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func writeFile(path, content string) model.Step {
	return model.Use("write", map[string]string{"path": path, "content": content})
}

// cardFile has 60 lines, of which some are replaced.
func cardFile(replacements ...string) string {
	var lines strings.Builder
	for i := range 60 {
		fmt.Fprintf(&lines, "step(%d)\n", i+1)
	}
	return strings.NewReplacer(replacements...).Replace(lines.String())
}

// reviewing is a TUI in a thread whose specialist has changed card.go in two places, and added go.sum and gust.go.
type reviewing struct {
	*term.Terminal
	rin      *story.Machine
	scripted *model.Model
	thread   string
}

func beginReview(t *testing.T, width, height int) reviewing {
	t.Parallel()
	rin := story.Alone(t, "rin")
	r := reviewing{rin: rin, scripted: rin.AddEndpoint()}
	rin.Write("weather/card.go", cardFile())
	rin.Dir = rin.Repo("weather")
	rin.Run("space", "add", "weather", ".")
	rin.Run("specialist", "add", "scribe", "--duties", "Write", "--boundaries", "None", "--engine", "small")
	r.scripted.Play(
		writeFile("card.go", cardFile("step(5)", "step(5, gust)", "step(50)\n", "")), writeFile("go.sum", "a checksum\n"),
		writeFile("gust.go", "package weather\n\x1b[2J// "+strings.Repeat("gusty ", 20)+"END\n"), model.Say("Written."),
	)
	r.thread = story.Rows[api.Message](rin, "ask", "scribe", "show gusts")[0].Thread.String()
	r.Terminal = rin.Terminal(rin.Command(rin.Run("link", "--thread", r.thread)), width, height)
	r.See("Ready to review · 3 files", "Review · Land · Pull request")
	return r
}

func TestAReviewFromCommentToLanding(t *testing.T) {
	r := beginReview(t, 160, 45)
	r.Type(term.Bytes("ctrl+x d"))
	r.See("whole branch", "0 of 3 files viewed", "› card.go", "  5     − step(5)", "      5 + step(5, gust)")
	r.See("n next file")
	r.See("▸ go.sum new, generated", "␛[2J")
	r.Gone("a checksum")

	r.Type("/gust)", term.Enter, "vjc")
	r.See("card.go:5-6")
	r.Type("Name it wind", term.Enter)
	r.See("rin on lines 5-6", "Name it wind", "f send 1 comment")
	r.Type("]jjjjc")
	r.See("card.go:50 (removed)")
	r.Type("Keep this", term.Enter)
	r.See("f send 2 comments")

	r.scripted.Play(writeFile("card.go", cardFile("step(5)", "step(5, wind)", "step(50)\n", "")).If("Keep this"), model.Say("Renamed."))
	r.Type("f")
	r.See("addressed", "Newer changes: press r")
	r.Type("l")
	r.See("There are newer changes. Press r")
	r.Type("r")
	r.See("since you last looked", "0 of 1 file viewed", "− step(5, gust)", "+ step(5, wind)", "addressed, outdated")
	r.Type("mx")
	r.See("✓ rin on card.go:5-6 · resolved")

	r.Type("t", "whole", term.Enter)
	r.See("0 of 3 files viewed")
	r.Type("agree", term.Enter)
	r.See("Approve these changes?")
	r.Gone("approved by rin")
	r.Type("/approve", term.Enter, term.Enter)
	r.See("approved by rin")
	r.Type("l")
	r.See("1 Squash and land")
	r.Type("1", term.Enter)
	r.See("Landed on main")
}

func TestTheWaysToLookAtADiff(t *testing.T) {
	r := beginReview(t, 160, 45)
	r.Type("/diff", term.Enter)
	r.See("step(8)")
	r.Type("e")
	r.See("step(18)", "step(37)")
	r.Type("/step(15)", term.Enter, "c")
	r.See("within three lines of a change")

	r.Type("sg")
	r.See("  5 − step(5)   ", "│  5 + step(5, gust)")
	r.Type("/checksum", term.Enter)
	r.See("▾ go.sum", "a checksum")
	r.Type("g", " ")
	r.See("1 of 3 files viewed", "✓ card.go", "› go.sum")
	r.Click("gust.go", 0)
	r.See("› gust.go")

	r.Type("q")
	r.Gone("files viewed")
	r.Type(term.Tab, term.Enter, "1", term.Enter)
	r.See("1 of 3 files viewed", "▸ card.go viewed")
}

func TestEachKeyThatMovesInAReview(t *testing.T) {
	r := beginReview(t, 80, 40)
	r.Type("/diff", term.Enter)
	r.See("▌▾ card.go")
	r.Resize(80, 12)
	r.Gone("step(53)")
	for _, step := range [][2]string{
		{"n", "▌▸ go.sum"}, {term.Enter, "▌▾ go.sum"}, {"p", "▌▾ card.go"}, {"]]j", "▌ 47  47   step(47)"}, {"[[jjk", "▌  2   2   step(2)"},
		{"dj", "▌ 47  47"}, {"uk", "▌  2   2"}, {"G", "END"}, {"/STEP\r", "No matches for “STEP”"}, {"/step(5\r", "▌  5     − step(5)"},
		{"n", "▌      5 +"}, {"N", "▌  5     −"}, {"s", "needs 100 columns"}, {"?top\r", "▌▾ card.go"},
	} {
		r.Type(step[0])
		r.See(step[1])
	}
	r.Type(term.Bytes("esc"))
	r.Gone("next match")
	r.Type(term.Bytes("esc"))
	r.See("Reply…")
}

func TestTheReviewsHintNamesTheOtherLayout(t *testing.T) {
	r := beginReview(t, 160, 45)
	// A terminal's later redraw would hide a wrong first frame.
	l := openLoop(t, r.rin, r.rin.Run("link", "--thread", r.thread))
	l.until("Ready to review")
	l.press(ctrlX, letter('d'))
	l.until("side by side")
	l.model.Update(letter('s'))
	if frame := l.model.View().Content; !strings.Contains(frame, "unified") {
		t.Errorf("the first frame is\n%s", frame)
	}
}

func TestAReviewOnAPhone(t *testing.T) {
	r := beginReview(t, 45, 25)
	r.Type("/comment gust.go:1 Wrong package", term.Enter)
	r.See("1 comment", "Send comments")
	r.Type(term.Bytes("ctrl+x d"))
	r.See("0/3 viewed", "  5 + step(5, gust)", "q close  h keys  f send 1  o files  l land")

	// Letters and Enter lead out of the comment box, a search and the review.
	r.Type("jjc")
	r.See("enter cancel")
	r.Type(term.Enter, "/", term.Enter, "q")
	r.See("Send comments")
	r.Type("/diff", term.Enter)
	r.See("0/3 viewed")
	r.Type("o", "gust", term.Enter)
	r.See("Wrong package", "↪", "END")

	r.Type("jjc", "Too late")
	r.rin.Run("land", r.thread)
	r.Type(term.Enter)
	r.See("that work has landed", "Too late")
}

func TestAClickOnTheFooterKeepsTheComment(t *testing.T) {
	r := beginReview(t, 160, 45)
	r.Type("/diff", term.Enter)
	r.See("step(5, gust)")
	r.Type("jjc", "Half a")
	r.rin.Run("land", r.thread)
	r.Type(term.Enter)
	r.See("that work has landed", "Half a")
	r.Click("that work has landed", 0)
	r.Type(" thought")
	r.See("Half a thought")
}

func TestACommentOnAFileThatBecameALink(t *testing.T) {
	r := beginReview(t, 100, 45)
	own := strings.TrimPrefix(r.rin.Run("checkout", r.thread), r.rin.Home+"/")
	link := filepath.Join(r.rin.Home, own, "parser.go")
	if err := errors.Join(os.Remove(link), os.Symlink("card.go", link)); err != nil {
		t.Fatal(err)
	}
	r.rin.Git(own, "commit", "-qam", "Link the parser")
	r.rin.Run("handback", r.thread)
	r.rin.Run("comment", r.thread, "parser.go:1", "Why a link?")
	r.Type("/diff", term.Enter)
	r.See("whole branch")
	r.Type("G")
	r.See("a symbolic link", "Why a link?")
	if screen := r.Screen(); strings.Index(screen, "Why a link?") < strings.Index(screen, "1 + card.go") {
		t.Errorf("the comment is not under its line:\n%s", screen)
	}
}
