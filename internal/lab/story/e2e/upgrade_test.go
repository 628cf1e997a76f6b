//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

var turnLogEntry = regexp.MustCompile(`,\{"name":"turn-log.json","size":\d+\}`)

// installBinary puts a copy of a teamroom in the machine's own bin, in place of any that is there, as a package manager does.
func installBinary(t *testing.T, m story.Hosted, binary string, built time.Time) {
	copied := m.Write("bin/teamroom.new", string(crew.Must(os.ReadFile(binary))(t)))
	m.Program = filepath.Join(m.Home, "bin/teamroom")
	if err := os.Chtimes(copied, built, built); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(copied, m.Program); err != nil {
		t.Fatal(err)
	}
}

func TestTheFirstReleaseWorksWithThisBuildAndUpgrades(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam", "kim")
	rin, old, kim := hosts[0], hosts[1], hosts[2]
	installBinary(t, old, pinned.Path(t, "teamroom-v0.1.0"), time.Now().AddDate(0, 0, -1))
	rinsModel, oldModel := rin.InstallClaude(), old.InstallClaude()
	rin.Run("space", "add", "weather", rin.Repo("weather"))

	// The old one joins a new one, and a new one joins the old one.
	rin.Run("switch", "members", "invite", "on")
	story.Team(rin.Machine, old.Machine)
	kim.Run("join", old.Run("invite", "kim"))
	rin.AwaitPresence("kim", api.Here)
	old.Git(".", "clone", "--quiet", filepath.Join(rin.Home, "weather"))
	story.Await(old.Machine, func(s api.Space) bool { return s.Name == "weather" }, "space", "list")
	old.Run("space", "add", "weather", filepath.Join(old.Home, "weather"))

	talkTo(t, rin, old)
	file := talkTo(t, old, rin)
	oldsWork := askAcross(rin, old, oldModel)
	rinsWork := askAcross(old, rin, rinsModel)
	passThrough(rin, old, kim, rinsWork)

	then := old.Record("read --all --space general", "read --all --space weather", "read --all --to rin", "search edited", "switches")
	for _, row := range then["read --all --space weather"] {
		// v0.1.0 lists a newer agent's log as an attachment, where this build has `log`.
		row["files"] = turnLogEntry.ReplaceAll(row["files"], nil)
	}
	backup := filepath.Join(t.TempDir(), "backup.zip")
	old.Run("backup", backup)
	before := old.Daemon()
	installBinary(t, old, story.Binary(), time.Now())
	await.That(t, "a command to replace the old daemon", func() bool {
		old.Run("status")
		return old.Daemon() != before
	})
	restored := story.Alone(t, "sam")
	restored.Run("restore", backup)
	for name, m := range map[string]*story.Machine{"upgraded": old.Machine, "restored": restored} {
		t.Run(name, func(t *testing.T) {
			sam := m.In(t)
			sam.StillPrints(then)
			requireReview(sam, rinsWork)
			requireFile(t, sam, file, "from sam")
			sam.Run("verify")
		})
	}

	// The worktree and the conversation of the old version go on.
	allow(t, old)
	oldModel.Play(write("more.txt", "more\n").If("It is written."), model.Say("More is written."))
	kim.Run("ask", "--thread", oldsWork, "sam.claude", "and more")
	awaitWork(old, oldsWork, api.WorkReady, 2)
	old.Run("land", "--yes", oldsWork)
	if old.Read("weather/sam.txt") != "gusts\n" || old.Read("weather/more.txt") != "more\n" {
		t.Error("the work that began before the upgrade did not land whole")
	}
}

// talkTo has one machine write each kind of talk and the other see it, and returns the id of the message with a file.
func talkTo(t *testing.T, from, to story.Hosted) (file string) {
	mistake := from.Run("say", "--space", "general", from.Name+"'s mistake")
	first := from.Run("say", "--space", "general", from.Name+" begins")
	to.AwaitText("general", from.Name+" begins")
	to.AwaitText("general", from.Name+"'s mistake")
	from.Run("delete", mistake, "--yes")
	from.Run("edit", first, from.Name+" has edited")
	from.Run("react", first, "tada")
	from.Run("say", "--thread", first, from.Name+" replies")
	from.Run("say", "--to", to.Name, from.Name+" whispers")
	file = from.Run("say", "--space", "general", "--file", from.Write("notes.txt", "from "+from.Name), from.Name+"'s notes")

	story.Await(to.Machine, func(m api.Message) bool {
		return m.Text == from.Name+" has edited" && m.Edited && m.Replies == 1 && len(m.Reactions) == 1
	}, "read", "--space", "general")
	to.AwaitOutput(from.Name+" replies", "read", "--thread", first)
	to.AwaitOutput(from.Name+" whispers", "read", "--to", from.Name)
	to.AwaitText("general", from.Name+"'s notes")
	requireFile(t, to.Machine, file, "from "+from.Name)
	await.That(t, "the deletion", func() bool {
		shown := story.Rows[api.Message](to.Machine, "read", "--space", "general")
		return !slices.ContainsFunc(shown, func(m api.Message) bool { return m.ID.String() == mistake })
	})
	return file
}

func requireFile(t *testing.T, m *story.Machine, message, want string) {
	folder := t.TempDir()
	m.Run("get", message, "--out", folder)
	if got := crew.Must(os.ReadFile(filepath.Join(folder, "notes.txt")))(t); string(got) != want {
		t.Errorf("%s has the file %q, want %q", m.Name, got, want)
	}
}

// askAcross has one person ask the other's agent for a change, which its owner allows, and returns the thread.
func askAcross(asker, owner story.Hosted, scripted *model.Model) (thread string) {
	story.Await(asker.Machine, func(a api.Agent) bool { return a.Owner == owner.Name }, "agents")
	scripted.Play(write(owner.Name+".txt", "gusts\n"), model.Say("It is written."))
	thread = asker.Run("say", "--space", "weather", "@"+owner.Name+".claude write it down")
	owner.Run("allow", awaitApproval(owner.Machine, owner.Name+".txt").ID)
	awaitWords(asker, thread, "It is written.")
	asker.AwaitOutput("+gusts", "diff", thread)
	return thread
}

// passThrough has rin write what v0.1.0 knows nothing of while kim is away, so that kim can get it only from the old machine.
func passThrough(rin, old, kim story.Hosted, thread string) {
	kim.Stop()
	rin.Run("profile", "--name", "Rin T")
	settled := story.Rows[api.Comment](rin.Machine, "comment", thread, "rin.txt:1", "Say how strong")[0]
	rin.Run("comment", settled.ID.String(), "--resolve")
	rin.Run("approve", thread)
	old.AwaitText("weather", "Say how strong")
	old.AwaitText("weather", "Approved this work.")
	rin.Stop()
	kim.Start()
	requireReview(kim.Machine, thread)
}

// requireReview waits until a machine shows all that passThrough wrote.
func requireReview(m *story.Machine, thread string) {
	story.Await(m, func(w api.Work) bool { return w.ID.String() == thread && slices.Equal(w.ApprovedBy, []string{"rin"}) }, "work")
	story.Await(m, func(c api.Comment) bool { return c.Place() == "rin.txt:1" && c.State == api.CommentResolved }, "comment", thread)
	m.AwaitOutput("Rin T", "profile", "rin")
}
