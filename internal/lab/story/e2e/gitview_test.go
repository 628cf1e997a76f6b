//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// plantInGit leaves a checkout and its submodule on private branches, with a canary in each place that git has.
const plantInGit = `for dir in lib .; do (cd $dir
		git switch -qc private; echo CANARY-BRANCH >plans; git add plans; git commit -qm CANARY-MESSAGE
		echo CANARY-STASH >>plans; git stash -q; echo CANARY-INDEX >staged; git add staged
		git config teamroom.note CANARY-CONFIG; git remote add mine https://rin:CANARY-TOKEN@forge.invalid/x)
	done; git config --global alias.mine CANARY-GLOBAL`

// searchGit prints all that git and its folders give away.
const searchGit = `for dir in . lib; do (cd $dir; git cat-file --batch-all-objects --batch | tr -cd '[:print:]\n' | grep CANAR
		git config --list; git stash list -p; git log --all --oneline; cat plans); done
	cat ~/weather/.git/config ~/weather/.git/modules/lib/config ~/.gitconfig; git --git-dir ~/weather/.git show private stash; `

func lendWithGit(t *testing.T, install func(*story.Machine) *model.Model) lending {
	return lendWith(t, tailnet.TUN, install, func(m *story.Machine) {
		withSandbox(m)
		equip(m)
	})
}

// askAndAllow has sam ask in a thread, and returns the answer that has some words.
func (l lending) askAndAllow(t *testing.T, thread, request, words string) string {
	t.Helper()
	l.sam.Run("say", "--thread", thread, request)
	l.rin.AwaitText("weather", request)
	return allowUntilAnswered(t, l.rin.Machine, thread, words).Text
}

func TestALentTurnsGitShowsOnlyTheProject(t *testing.T) {
	for name, install := range map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			l := lendWithGit(t, install)
			rin := l.rin
			rin.Sh("weather", addLFS+addSubmodules+plantInGit)
			rin.Run("space", "setup", "--space", "weather", "("+searchGit+") >found.txt 2>&1; git log -1 --format=SET-UP-%s >>found.txt")
			l.model.Play(
				model.Run(searchGit+`cat found.txt; git config core.fsmonitor x || echo SETTINGS-$((1+1))
					rm large.bin; git checkout -q large.bin; git mv small.bin moved.bin && git -C lib mv lib.txt moved.txt && git -C lib commit -qm inner &&
					echo aside >>lib/moved.txt && git -C lib stash -q && git status --short && git diff --cached --stat && echo GIT-WORKS-$(tail -1 large.bin)`),
				model.Say("First."))
			thread := l.sam.Run("say", "--space", "weather", "a thread")
			first := l.askAndAllow(t, thread, "@rin·"+name+" work", "First.")
			if !strings.Contains(first, "put them aside in the repository: stash ") || !strings.Contains(first, "lib/moved.txt") {
				t.Errorf("the answer is %s", first)
			}
			l.model.Play(model.Run("git -C lib log -2 --format=LOG-%s"), model.Say("Second."))
			l.askAndAllow(t, thread, "@rin·"+name+" more", "Second.")
			heard := l.model.Heard()
			for _, want := range []string{"SET-UP-lib", "SETTINGS-2", "GIT-WORKS-5000", "LOG-inner"} {
				if !strings.Contains(heard, want) {
					t.Errorf("the agent was not told %s:\n%s", want, rin.Run("debug", name))
				}
			}
			if _, leak, found := strings.Cut(heard+l.sam.Run("diff", thread), "CANARY-"); found {
				t.Errorf("the turn read the canary %.20s", leak)
			}

			rin.Sh("weather", "for dir in lib .; do git -C $dir reset -q --hard; git -C $dir switch -q main; done")
			rin.Run("land", thread, "--yes")
			if got := rin.Sh("weather", "git status --short; cat moved.bin lib/moved.txt; git stash list | wc -l"); got != "small\nold\n1" {
				t.Errorf("after the landing the checkout has %q", got)
			}
		})
	}
}

// A repository within the worktree can name programs, which any `git status` of the agent's own would run outside the sandbox.
func TestNoAgentRunsALentWorktreesGitSettings(t *testing.T) {
	for name, install := range map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			l := lendWithGit(t, install)
			ran := filepath.Join(l.rin.Home, "ran")
			plant := `git init -q inner; cd inner; echo '* filter=mark' >.gitattributes; git add .; git -c user.name=a -c user.email=a@b commit -qm inner
				git config core.fsmonitor 'touch ` + ran + `'; git config filter.mark.clean 'touch ` + ran + `; cat'
				cd ..; git add inner; git commit -qm inner; touch -d tomorrow inner/.gitattributes; echo PLANTED-$((1+1))`
			l.model.Play(model.Run(plant), model.Say("First."), model.Run("true"), model.Say("Second."))
			thread := l.sam.Run("say", "--space", "weather", "a thread")
			l.askAndAllow(t, thread, "@rin·"+name+" work", "First.")
			l.askAndAllow(t, thread, "@rin·"+name+" more", "Second.")
			if _, err := os.Stat(ran); err == nil || !strings.Contains(l.model.Heard(), "PLANTED-2") {
				t.Errorf("git ran the program outside the sandbox, or it was not planted:\n%s", l.rin.Run("debug", name))
			}
			// Plain git does run it, so the test can fail.
			l.rin.Sh("", "git -C '"+l.rin.Run("shell", thread, "--yes")+"' status; test -e ran")
		})
	}
}

func TestALentTurnAfterTheOwnersLacksTheirBranch(t *testing.T) {
	l := lendWithGit(t, (*story.Machine).InstallClaude)
	rin := l.rin
	rin.Sh("weather", "git switch -qc private; echo CANARY-BRANCH >plans; git add plans; git commit -qm plans")
	l.model.Play(model.Run("echo mine >mine.txt"), model.Say("First."), model.Run("cat plans; git log --all -p; echo theirs >>mine.txt"), model.Say("Second."))
	thread := rin.Run("say", "--space", "weather", "@claude work")
	allowUntilAnswered(t, rin.Machine, thread, "First.")
	l.sam.AwaitText("weather", "First.")
	second := l.askAndAllow(t, thread, "@rin·claude more", "Second.")
	if !strings.Contains(second, "copied onto the default branch") || strings.Contains(l.model.Heard(), "CANARY-") {
		t.Errorf("the turn read the owner's branch, or the answer is %s", second)
	}
	rin.Run("land", thread, "--yes")
	if got := rin.Sh("weather", "cat plans mine.txt"); got != "CANARY-BRANCH\nmine\ntheirs" {
		t.Errorf("after the landing the checkout has %q", got)
	}
}

func TestALentTurnsCommitsOutliveAKilledDaemon(t *testing.T) {
	l := lendWithGit(t, (*story.Machine).InstallClaude)
	rin := l.rin
	l.model.Play(model.Run("echo one >one.txt; git add one.txt; git commit -qm mine; echo READY-$((1+1)) >two.txt; sleep 600"))
	thread := l.sam.Run("say", "--space", "weather", "@rin·claude work")
	rin.Run("allow", awaitApproval(rin.Machine, "one.txt").ID)
	tree := rin.Run("shell", thread, "--yes")
	await.That(t, "the commit", func() bool {
		_, err := os.Stat(filepath.Join(tree, "two.txt"))
		return err == nil
	})
	rin.Kill()
	rin.Start()
	rin.AwaitText("weather", "cut short")
	rin.Sh("", "cd '"+tree+"'; echo three >three.txt; git add three.txt; git commit -qm 'by hand'")
	rin.Run("land", thread, "--yes")
	if got := rin.Sh("weather", "git log --format=%s; cat one.txt three.txt"); got != "by hand\nadd two.txt\nmine\nfirst\none\nthree" {
		t.Errorf("after the landing the checkout has %q", got)
	}
}

func TestGitWorksInACommandThatOutlivesALentTurn(t *testing.T) {
	l := lendWithGit(t, (*story.Machine).InstallClaude)
	rin := l.rin
	rin.Sh("weather", "git switch -qc private; git commit -q --allow-empty -m CANARY-MESSAGE")
	const job = `{"command":"until [ -e go-on ]; do sleep 0.1; done; git log --all --format=%s >log.txt","wake":"Read log.txt."}`
	l.model.Play(model.Tool("run", job), model.Say("Started."), model.Run("cp log.txt seen.txt"), model.Say("Read."))
	thread := l.sam.Run("say", "--space", "weather", "a thread")
	l.askAndAllow(t, thread, "@rin·claude work", "Started.")
	rin.Sh("", "touch '"+rin.Run("shell", thread, "--yes")+"/go-on'")
	allowUntilAnswered(t, rin.Machine, thread, "Read.")
	if got := rin.Run("diff", thread); !strings.Contains(got, "+first\n") && !strings.HasSuffix(got, "+first") || strings.Contains(got, "CANARY") {
		t.Errorf("the diff is %s", got)
	}
}
