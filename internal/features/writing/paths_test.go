package writing_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

// open has the client be as a TUI that shows a space.
func open(m *harness.Machine, name string) {
	for _, space := range m.Overview().Spaces {
		if space.Name == name {
			m.Client.Here = api.Place{Space: space.ID}
		}
	}
}

func expectPaths(t *testing.T, m *harness.Machine, letters string, want ...string) {
	t.Helper()
	var got []string
	for _, answer := range harness.List(m, api.ProjectPaths, api.PathQuery{Letters: letters}) {
		got = answer
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q completes to %q, want %q", letters, got, want)
	}
}

func TestPathsAreThoseThatGitDoesNotIgnore(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	for _, name := range []string{"wind a.go", "-wind\"b.go", "wind.log", "wind-gone.go"} {
		m.Write("weather/"+name, "")
	}
	m.Write("weather/.gitignore", "*.log\n")
	m.Git(project.Folder, "add", ".")
	m.Write("weather/wind-untracked.go", "")
	if err := os.Remove(filepath.Join(project.Folder, "wind-gone.go")); err != nil {
		t.Fatal(err)
	}
	open(m, "weather")
	expectPaths(t, m, "wind", "wind a.go", "wind-untracked.go", "-wind\"b.go")
	expectPaths(t, m, "../")

	open(m, "general")
	expectPaths(t, m, "wind")
}

func TestASpaceForAPartOfARepositoryHasOnlyThatPart(t *testing.T) {
	m := harness.New(t)
	m.Repository("all")
	m.Write("all/web/read.js", "")
	m.Run("space add web all/web")
	open(m, "web")
	expectPaths(t, m, "read", "web/read.js")
}

func TestAThreadHasThePathsOfItsWork(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	project.Model.Play(model.Raw("write", `{"path":"gusts.txt","content":"knots\n"}`), model.Say("Noted."))
	open(m, "weather")
	request := harness.Call(m, api.Say, api.SayInput{Text: "@scribe note it"})
	m.AwaitIdle(request.ID.String())
	expectPaths(t, m, "gust")
	m.Client.Here.Thread = request.ID
	expectPaths(t, m, "gust", "gusts.txt")
}
