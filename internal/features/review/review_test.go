package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
)

// thread is one in which the project's specialist has changed two lines of card.go, and added gust.go.
type thread struct {
	*harness.Machine
	harness.Project
	t  *testing.T
	id string
}

func write(path, content string) model.Step {
	return model.Use("write", map[string]string{"path": path, "content": content})
}

// card has 40 lines, of which some are replaced.
func card(replacements ...string) string {
	var lines strings.Builder
	for i := range 40 {
		fmt.Fprintf(&lines, "step(%d)\n", i+1)
	}
	return strings.NewReplacer(replacements...).Replace(lines.String())
}

var firstTurn = []string{"step(5)\n", "gust()\n", "step(30)\n", "knots()\n"}

func newThread(t *testing.T) thread {
	m := harness.New(t)
	th := thread{Machine: m, Project: m.AddProject(), t: t}
	m.Write("weather/ui/card.go", card())
	m.Git(th.Folder, "add", ".")
	m.Git(th.Folder, "commit", "-qm", "Add the card")
	th.Model.Play(write("ui/card.go", card(firstTurn...)), write("gust.go", "package weather\n"), model.Say("Gusts show."))
	th.id = m.Say("@scribe show gusts")
	m.AwaitIdle(th.id)
	return th
}

// turn has the specialist take some steps for a command.
func (th thread) turn(line string, steps ...model.Step) {
	th.t.Helper()
	th.Model.Play(append(steps, model.Say("Done."))...)
	th.Run(line)
	th.AwaitIdle(th.id)
}

func (th thread) comments() []api.Comment {
	return harness.List(th.Machine, api.AddComment, api.CommentInput{ThreadInput: api.ThreadInput{ID: th.id}})
}

func (th thread) expectComments(want ...string) {
	th.t.Helper()
	var got []string
	for _, comment := range th.comments() {
		got = append(got, comment.Place()+" "+comment.Status())
	}
	if !slices.Equal(got, want) {
		th.t.Fatalf("the comments are %q, want %q", got, want)
	}
}

func (th thread) page(in api.ReviewPageInput) api.ReviewPage {
	in.ID = th.id
	return harness.First(th.Machine, api.WatchReview, in)
}

func TestCommentsAreSentFollowedAndResolved(t *testing.T) {
	th := newThread(t)
	th.Run("comment " + th.id + " card.go:5 Ask @scribe to name it Gust")
	th.Run("comment " + th.id + " b/ui/card.go:29-30 Use km/h")
	th.Run("comment " + th.id + " ui/card.go:30 --removed Why drop this?")
	if turns := th.AwaitIdle(th.id); len(turns) != 1 {
		t.Errorf("a comment woke the agent: %+v", turns)
	}
	th.Expect("read --thread "+th.id, "`ui/card.go:5`: Ask @scribe to name it Gust")
	th.Expect("work", "3 comments")

	th.turn("fix "+th.id, write("ui/card.go", card("step(5)\n", "// Gust\nGust()\n", "step(30)\n", "knots()\n")))
	for _, part := range []string{"`rin` on `ui/card.go:29-30`", "step(29)", "Use km/h", "`ui/card.go:30 (removed)`"} {
		if !strings.Contains(th.Model.Newest(), part) {
			t.Errorf("the request lacks %q", part)
		}
	}
	th.expectComments("ui/card.go:5 addressed, outdated", "ui/card.go:30-31 addressed", "ui/card.go:30 (removed) addressed")
	th.Expect("read --thread "+th.id, "Use km/h  (addressed)", "In all: 2 files changed, +4 −2", "This turn: 1 file changed, +2 −1")
	th.Refuse("fix "+th.id, "no comment is open")
	if last := th.Run("diff --last " + th.id); !strings.Contains(last, "-gust()\n+// Gust\n+Gust()") || strings.Contains(last, "knots") {
		t.Errorf("the last turn is\n%s", last)
	}

	th.Run("comment --resolve " + th.comments()[2].ID.Short())
	th.Run("undo " + th.id)
	th.expectComments("ui/card.go:5 open", "ui/card.go:29-30 open", "ui/card.go:30 (removed) resolved")
	th.Expect("diff --last "+th.id, "+knots()")
	th.Run("undo " + th.id)
	th.Run("comment --reopen " + th.comments()[2].ID.Short())
	th.expectComments("ui/card.go:5 addressed, outdated", "ui/card.go:30-31 addressed", "ui/card.go:30 (removed) open")
}

func TestCommentsThatATurnFailedOnAreOpenAgain(t *testing.T) {
	th := newThread(t)
	th.Run("comment " + th.id + " gust.go:1 Rename it")
	th.turn("fix "+th.id, model.Refuse(400, "no"))
	th.expectComments("gust.go:1 open")
}

func TestABadPlaceIsExplained(t *testing.T) {
	th := newThread(t)
	for place, want := range map[string]string{
		"card.go:15":   "which has the lines 2-8, 27-33 of ui/card.go",
		"card.go:5-30": "is not in the diff",
		"card.go:0":    "is not in the diff",
		"wind.go:1":    "wind.go is not in the diff, which has gust.go, ui/card.go",
		"card.go":      "write one as card.go:26",
	} {
		th.Refuse("comment "+th.id+" "+place+" words", want)
	}
	th.Refuse("comment "+th.id+" card.go:5", "missing TEXT")
	th.Refuse("comment --resolve "+th.id, "not a comment")
	th.Refuse("comment "+th.Say("only talk")+" card.go:5 words", "no agent has changed a file")
	th.expectComments()
}

func TestACommentOnWorkThatHasMovedOnIsKept(t *testing.T) {
	th := newThread(t)
	seen := th.page(api.ReviewPageInput{}).Scope.To
	th.turn("say --thread "+th.id+" add a heading", write("ui/card.go", "// Card\n"+card(firstTurn...)))
	th.Expect("comment "+seen.String()+" card.go:30 Use km/h", "has moved on", "ui/card.go:31")
	th.Refuse("approve "+seen.String(), "has moved on")
}

func TestLandedWorkIsNotApproved(t *testing.T) {
	th := newThread(t)
	th.Run("land " + th.id)
	th.Refuse("approve "+th.id, "has landed already")
}

func TestAnApprovalLastsUntilTheWorkChanges(t *testing.T) {
	th := newThread(t)
	th.Run("approve " + th.id)
	th.Expect("work", "approved by rin")
	th.Refuse("approve "+th.id, "already")
	th.turn("say --thread "+th.id+" @scribe more", write("more.go", "package weather\n"))
	if listed := th.Run("work"); strings.Contains(listed, "approved") {
		t.Errorf("the work is %s", listed)
	}
}

func TestAnAgentsReviewArrivesAsComments(t *testing.T) {
	th := newThread(t)
	answer := "Not yet fit to land.\n\n- **ui/card.go:5**: gust() is not defined.\n  Import it.\n" +
		"- `gust.go:1` — the package is empty.\n- main.go:9: not in the diff."
	th.turn("review scribe "+th.id, model.Say(answer))
	th.expectComments("ui/card.go:5 open", "gust.go:1 open")
	if first := th.comments()[0]; first.Author != "rin·scribe" || first.Text != "gust() is not defined.\nImport it." {
		t.Errorf("the first comment is %+v", first)
	}
	th.Expect("read --thread "+th.id, "Not yet fit to land.", "main.go:9: not in the diff.", "I left 2 comments")

	th.turn("fix " + th.id)
	th.Refuse("land "+th.id, "Others asked")
}

func TestThePaneShowsWhatIsNewToYou(t *testing.T) {
	th := newThread(t)
	first := th.page(api.ReviewPageInput{})
	if first.Scope.Label != "whole branch" || !strings.Contains(*first.Diff, "+knots()") || !first.HasProject {
		t.Fatalf("the first page is %+v", first)
	}
	harness.Call(th.Machine, api.MarkViewed, api.ViewedInput{Place: first.Place, File: "gust.go 1", Viewed: true})
	th.turn("say --thread "+th.id+" more", write("more.go", "package more\n"))

	second := th.page(api.ReviewPageInput{})
	if second.Scope.Label != "since you last looked" || strings.Contains(*second.Diff, "knots") ||
		!slices.Equal(second.Viewed, []string{"gust.go 1"}) {
		t.Fatalf("the second page is %+v", second)
	}
	await.That(t, "the look to be saved", func() bool { return th.page(api.ReviewPageInput{}).Scope.Label == "whole branch" })
	if turn := th.page(api.ReviewPageInput{Scope: second.Scopes[len(second.Scopes)-1]}); turn.Scope.Label != "change 1, by rin·scribe" {
		t.Errorf("the first turn is %+v", turn.Scope)
	}
	whole := harness.Call(th.Machine, api.ReviewedFile, api.ShowInput{ThreadInput: api.ThreadInput{ID: th.id}, Path: "ui/card.go"})
	if whole.Text != card(firstTurn...) {
		t.Errorf("the whole file is %q", whole.Text)
	}
	elsewhere := api.ReviewPageInput{DiffInput: api.DiffInput{ThreadInput: api.ThreadInput{ID: th.id}}, Scope: api.Scope{To: room.ID{1}}}
	harness.Refused(th.Machine, api.WatchReview, elsewhere, "is deleted")
}
