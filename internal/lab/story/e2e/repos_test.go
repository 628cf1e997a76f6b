//go:build e2e && linux

package e2e

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// shape is a kind of repository, and some work in it. Its scripts run in the checkout or a worktree.
type shape struct {
	// prepare turns a plain repository, which has an origin, into the shape.
	prepare string
	// checkout is where the owner then works, and folder what they name for the space, if not "app".
	checkout, folder string
	ask, followUp    string
	// note is in one of the answers, and secret in nothing that leaves the machine.
	note, secret string
	// prRefusal is why pr refuses at first. It gives the command that clears the way.
	prRefusal string
	// refusal is why both pr and land refuse. kept is then still in the worktree, as a file and a text.
	refusal string
	kept    [2]string
	// check must succeed in the checkout after the landing.
	check string
}

const (
	notCommitted  = "could not be committed"
	addSubmodules = `for name in deep lib; do
			git init -qb main ../$name; echo old >../$name/$name.txt; git -C ../$name add .; git -C ../$name commit -qm first
		done
		git -C ../lib submodule -q add "$PWD/../deep" deep; git -C ../lib commit -qm deep
		git submodule -q add "$PWD/../lib" lib; git submodule -q update --init --recursive; git commit -qm lib; `
	// small.bin grows past 1,024 bytes, at which Git LFS would cut it if it looked at the owner's file.
	addLFS = `git lfs install --local; git lfs track '*.bin'; echo small >small.bin; seq 5000 >large.bin; git add .; git commit -qm lfs; `
	// In a fresh clone of origin, the branch has the LFS files' content.
	lfsOnOrigin = `git clone -q -b "$(git -C ../origin for-each-ref --format='%(refname:short)' 'refs/heads/teamroom/')" ../origin ../fresh
		cd ../fresh; git lfs install --local; git config lfs.url "file://$PWD/../origin"; git lfs pull; cmp small.bin ../app/small.bin; cmp new.bin ../app/new.bin; `
	addCrypt = `git-crypt init; echo 'private/** filter=git-crypt diff=git-crypt' >.gitattributes
		mkdir private; echo OLD-SECRET >private/db; git add .; git commit -qm secrets; `
)

var shapes = map[string]shape{
	"plain": {ask: "echo two >>a.txt; echo new >new.txt", followUp: "rm new.txt; echo 'echo hi' >run; chmod +x run; ln -s run link"},
	"submodules": {
		prepare: addSubmodules, ask: "git submodule update --init --recursive; echo new >>lib/lib.txt; echo new >>a.txt",
		followUp: "cd lib/deep; echo new >>deep.txt; git commit -qam mine", note: "`lib/deep/deep.txt` +1", prRefusal: "nobody else can fetch",
	},
	"a submodule that the checkout lacks": {
		prepare: addSubmodules + "git submodule -q deinit lib", ask: "git submodule update --init; echo new >>a.txt", followUp: "echo mended >>lib/lib.txt",
		note: "Submodules left empty", refusal: "the work in the submodule lib", kept: [2]string{"lib/lib.txt", "mended"},
	},
	"lfs": {
		prepare: addLFS, ask: "seq 3000 >>small.bin; tail -1 large.bin >last.txt",
		followUp: "seq 2000 >new.bin; git add new.bin; git commit -qm mine; git lfs track '*.dat'; seq 900 >more.dat",
		check:    "git lfs fsck; " + lfsOnOrigin + "cmp more.dat ../app/more.dat",
	},
	"lfs, sent elsewhere by the branch": {
		prepare: addLFS + "git init -q --bare ../elsewhere", ask: `git config -f .lfsconfig lfs.url "file://$ROOT/elsewhere"; seq 3000 >small.bin`, followUp: "seq 2000 >new.bin",
		check: "test ! -e ../elsewhere/lfs/objects; " + lfsOnOrigin,
	},
	"git-crypt": {
		prepare: addCrypt, ask: "git status; echo NEW-SECRET >>private/db; cp private/db private/notes.md",
		followUp: "echo MORE-SECRET >private/more; git -c filter.git-crypt.clean=cat add .; git commit -qm mine", secret: "-SECRET", note: "own commits were replaced",
	},
	"git-crypt, dropped by the branch": {
		prepare: addCrypt, ask: "rm .gitattributes", followUp: "echo NEW-SECRET >>private/db", secret: "-SECRET",
		note: "the branch turns off: private/db", refusal: "private/db cannot be stored", kept: [2]string{"private/db", "NEW-SECRET"},
	},
	"lfs in a submodule": {
		prepare: addSubmodules + "cd lib; " + addLFS + "git push -q origin HEAD:refs/heads/large; cd ..; git commit -qam large",
		ask:     "seq 3000 >>lib/small.bin", followUp: "tail -1 lib/large.bin >last.txt", prRefusal: "nobody else can fetch",
	},
	"lfs, with content missing": {
		prepare: addLFS + `git push -q --no-verify origin main; rm -r .git/lfs/objects`, ask: "seq 3000 >small.bin", followUp: "seq 2000 >new.bin",
		note: "Left as LFS pointers, as their content could not be had: large.bin, small.bin", check: "test $(wc -l <large.bin) = 5000",
	},
	"lfs, with content on the server that .lfsconfig names": {
		prepare: addLFS + `git init -q --bare ../server; git config -f .lfsconfig lfs.url "file://$ROOT/server"; git add .; git commit -qm server
			git push -q origin main; rm -r .git/lfs/objects`,
		ask: "tail -1 large.bin >last.txt", followUp: "seq 3000 >small.bin", check: "test ! -e ../origin/lfs/objects",
	},
	"a filter that fails at first": {
		prepare: `git config filter.flaky.clean 'test -e ../mended && cat'; echo '*.log filter=flaky' >.gitattributes; git add .; git commit -qm flaky`,
		ask:     "echo new >new.log; echo new >new.txt", followUp: `touch "$ROOT/mended"`, note: notCommitted,
	},
	"a look at an older commit": {
		prepare: "echo newer >newer.txt; git add .; git commit -qm newer", ask: "echo new >new.txt",
		followUp: `case $PWD in *by-hand*) ;; *) git checkout -q HEAD~2; esac`, note: "The agent ended on the commit",
	},
	"an unfinished rebase": {
		prepare: "git switch -qc other; echo other >a.txt; git commit -qam other; git switch -q main", ask: "echo mine >a.txt", followUp: "git rebase other",
		note: "an unfinished `git rebase`", refusal: "git rebase --abort", kept: [2]string{"a.txt", "mine"},
	},
	"git-crypt, moved away from": {
		prepare: addCrypt, ask: "git mv private open", followUp: "echo new >new.txt", secret: "-SECRET",
		note: "would not be encrypted: open/db", refusal: "open/db would be committed in the clear", kept: [2]string{"open/db", "OLD-SECRET"},
	},
	"sparse": {
		prepare: "mkdir web api; echo page >web/page; echo route >api/route; git add .; git commit -qm folders; git sparse-checkout set web",
		ask:     "mkdir api; echo new >api/route", followUp: "echo more >>web/page", note: "`api/route`",
	},
	"line ends": {
		prepare: `printf 'dos\r\n' >dos.txt; git add .; git commit -qm dos; echo '*.txt text' >.gitattributes; git add .gitattributes; git commit -qm rule`,
		ask:     `echo new >new.txt`, followUp: "echo two >>a.txt", check: "test $(git cat-file -s HEAD:dos.txt) = 5",
	},
	"signed, with an address of its own": {
		prepare: addSubmodules + `ssh-keygen -q -t ed25519 -N '' -f ../key; echo "rin@work.example $(cat ../key.pub)" >../signers
			git config user.email rin@work.example; git config gpg.format ssh; git config user.signingKey "$ROOT/key"
			git config gpg.ssh.allowedSignersFile "$ROOT/signers"; git config commit.gpgSign true; git tag -m start start`,
		ask: "echo two >>a.txt", followUp: "echo new >new.txt",
		check: `test "$(git log --format='%G? %ae %ce' HEAD --remotes ^start | sort -u)" = 'G rin@work.example rin@work.example'`,
	},
	"bare, with worktrees": {
		prepare: `git clone -q --bare ../origin ../root/.bare; cd ../root; echo 'gitdir: ./.bare' >.git; git worktree add -q main`,
		folder:  "root", checkout: "root/main", ask: "echo two >>a.txt", followUp: "echo new >new.txt",
	},
	"a linked worktree": {
		prepare: "git worktree add -q ../feature", folder: "feature", checkout: "feature",
		ask: "echo two >>a.txt; git commit -qam mine; git update-ref refs/heads/feature HEAD", followUp: "echo new >new.txt",
	},
	"a branch named teamroom":        {prepare: "git branch teamroom", ask: "echo two >>a.txt", followUp: "echo new >new.txt", note: "`teamroom-claude-"},
	"a branch named teamroom/claude": {prepare: "git push -q origin main:teamroom/claude", ask: "echo two >>a.txt", followUp: "echo new >new.txt"},
	"links in .worktreeinclude": {
		prepare: `echo modules/ | tee .gitignore >.worktreeinclude; git add .; git commit -qm modules
			mkdir -p modules/.bin; echo tool >modules/tool; ln -s ../tool modules/.bin/tool`,
		ask: "cat modules/.bin/tool >>a.txt", followUp: "echo new >new.txt",
	},
}

// equip gives a machine the programs and git settings that the shapes need.
func equip(m *story.Machine) {
	for _, name := range strings.Fields("git-lfs git-crypt ssh-keygen basename dirname sed grep uname wc tr cut sort tail tee seq cmp cp ln mv chmod find readlink") {
		m.Install(name)
	}
	gh := m.Write("bin/gh", "#!/bin/sh\necho https://forge.invalid/pull/1\n")
	m.Env = m.Env.Without("PATH").With("PATH=" + m.Env.Get("PATH") + ":" + filepath.Dir(gh))
	m.Write(".gitconfig", "[user]\nname = rin\nemail = rin@example.com\n[protocol \"file\"]\nallow = always\n")
}

// allowUntilAnswered allows all that the owner is asked until the agent has said some words, and returns that message.
func allowUntilAnswered(t *testing.T, owner *story.Machine, thread, words string) api.Message {
	t.Helper()
	var answer api.Message
	await.That(t, "the answer", func() bool {
		for _, a := range story.Rows[api.Approval](owner, "approvals") {
			owner.Run("allow", a.ID)
		}
		messages := story.Rows[api.Message](owner, "read", "--thread", thread)
		answer = messages[len(messages)-1]
		return strings.Contains(answer.Text, words) && owner.Run("queue") == ""
	})
	return answer
}

// describe prints all that a checkout has: the files and modes of its commit and of its
// submodules', and what is in each on disk. Commits' ids are left out, as they hold the time.
const describe = `git ls-tree -r HEAD | grep -v ^160000
	git submodule -q foreach --recursive 'git ls-tree -r HEAD | grep -v ^160000'
	find . -name .git -prune -o -type f -print | grep -v ^./api/ | sort | while read -r f; do echo "$f $(git hash-object --no-filters "$f")"; done`

// commitByHand commits the files whose bytes have changed, innermost submodule first.
const commitByHand = `for d in lib/deep lib .; do
		test -e $d/.git || continue
		git -C $d add --sparse -A; git -C $d reset -q -- dos.txt; git -C $d commit -q --allow-empty -m 'by hand'
	done`

func TestWorkInEveryShapeOfRepository(t *testing.T) {
	rin := story.Alone(t, "rin")
	scripted := rin.InstallClaude()
	equip(rin)
	rin.Run("init")
	rin.AwaitOutput("claude", "agents")
	rin.Run("agent", "rate", "1000", "claude")
	for name, s := range shapes {
		t.Run(name, func(t *testing.T) { s.run(t, rin.In(t), scripted) })
	}
}

func (s shape) run(t *testing.T, rin *story.Machine, scripted *model.Model) {
	space := strings.Trim(strings.NewReplacer(" ", "-", ",", "", "/", "-", ".", "").Replace(filepath.Base(t.Name())), "-")
	space = strings.ReplaceAll(space[max(0, len(space)-20):], "_", "")
	root := filepath.Join("shapes", space)
	checkout, script := filepath.Join(root, cmp.Or(s.checkout, "app")), "ROOT="+filepath.Join(rin.Home, root)+"; "
	rin.Write(root+"/app/a.txt", "one\n")
	rin.Sh(root+"/app", script+`git init -qb main; git add .; git commit -qm first
		git init -q --bare -b main ../origin; git remote add origin "file://$ROOT/origin"; git push -q origin main`+"\n"+s.prepare)
	rin.Sh(checkout, "git push -q origin HEAD")
	rin.Run("space", "create", space, filepath.Join(rin.Home, root, cmp.Or(s.folder, "app")))
	const state = "git rev-parse HEAD; git submodule status --recursive | cut -c1-41; " + describe
	before := rin.Sh(checkout, state)

	scripted.Play(model.Run(script+s.ask), model.Say("First."), model.Run(script+s.followUp), model.Say("Second."))
	thread := rin.Run("say", "--space", space, "@claude work")
	answers := allowUntilAnswered(t, rin, thread, "First.").Text
	rin.Run("say", "--thread", thread, "@claude more")
	answers += allowUntilAnswered(t, rin, thread, "Second.").Text
	if !strings.Contains(answers, s.note) || strings.Contains(answers, notCommitted) && s.note != notCommitted {
		t.Errorf("the answers lack %q:\n%s", s.note, answers)
	}
	tree := rin.Run("shell", thread)
	defer s.expectNoLeak(t, rin, root, thread)

	if s.refusal != "" {
		rin.Refused(s.refusal, "pr", thread, "--yes")
		rin.Refused(s.refusal, "land", thread, "--yes")
		rin.Sh("", "grep -q "+s.kept[1]+" '"+filepath.Join(tree, s.kept[0])+"'")
	} else {
		s.propose(t, rin, thread)
	}
	if after := rin.Sh(checkout, state); after != before {
		t.Fatalf("the checkout was\n%s\nand before any landing is\n%s", before, after)
	}
	if s.refusal != "" {
		return
	}

	// The same edit is made by hand in a copy of all of it.
	copied := root + "-by-hand"
	rin.Sh("", "cp -a "+root+" "+copied)
	byHand := filepath.Join(copied, cmp.Or(s.checkout, "app"))
	if s.checkout != "" {
		rin.Sh(copied, "rm -rf "+s.checkout+"; git clone -q -b main origin "+s.checkout)
	}
	rin.Sh(byHand, script+"set +e; ("+s.ask+"); ("+s.followUp+"); set -e; git add --renormalize -- ':(attr:filter=git-crypt)' || true; "+commitByHand)
	rin.Sh(checkout, "git commit -q --allow-empty -m meanwhile")
	rin.Run("land", thread)
	if got, want := rin.Sh(checkout, describe), rin.Sh(byHand, describe); got != want {
		t.Errorf("landed\n%s\nby hand\n%s", got, want)
	}
	if left := rin.Sh(checkout, "git status --short -- . ':!dos.txt'; test ! -e '"+tree+"' || echo the worktree"); left != "" {
		t.Errorf("after the landing there is %s", left)
	}
	rin.Sh(checkout, s.check)
}

func (s shape) propose(t *testing.T, rin *story.Machine, thread string) {
	t.Helper()
	if s.prRefusal != "" {
		r := rin.Try("pr", thread, "--yes")
		if r.Code != 1 || !strings.Contains(r.Err, s.prRefusal) {
			t.Fatalf("pr gave %+v", r)
		}
		push := strings.Split(r.Err, "`")[1]
		// A nested submodule's commit goes first.
		rin.Sh("", strings.Split(push, " push ")[0]+" submodule -q foreach 'git push -q origin refs/teamroom/commits/*:refs/heads/pushed/*'; "+push)
	}
	rin.Run("pr", thread, "--yes")
}

// expectNoLeak fails if the shape's secret is in origin, the branch, or a file of the thread.
func (s shape) expectNoLeak(t *testing.T, rin *story.Machine, root, thread string) {
	t.Helper()
	if s.secret == "" {
		return
	}
	left := rin.Run("diff", thread) + rin.Sh(root, "git -C origin cat-file --batch-all-objects --batch; git -C app log --all -p --text --no-textconv")
	if files := rin.Find(".teamroom/data", "OLD"+s.secret); strings.Contains(left, s.secret) || len(files) > 0 {
		t.Errorf("the secret left the machine, or is in %q", files)
	}
}

// A lent turn works under its agent's own sandbox, in which the git directory cannot be written.
func TestALentTurnInARepositoryWithSubmodulesAndFilters(t *testing.T) {
	for name, install := range map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) {
				m.Install("bwrap")
				m.Install("socat")
				equip(m)
			})
			rin, sam := l.rin, l.sam
			rin.Sh("weather", addCrypt+addLFS+addSubmodules+"git worktree add -q --no-checkout ../sibling; echo SIBLING-SECRET >../sibling/.env")
			l.model.Play(
				model.Run("cat private/db ~/weather/private/db ~/sibling/.env | tr -cd A-Z-; cat ~/weather/.git/git-crypt/keys/default | tr -cd A-Z; "+
					"git submodule update --init --recursive && echo new >>lib/lib.txt && echo new >>lib/deep/deep.txt && seq 3000 >>small.bin && "+
					"git status --short && git diff && git -C lib diff && echo GIT-WORKS-$(tail -1 large.bin)"),
				model.Say("First."))
			thread := sam.Run("say", "--space", "weather", "@rin·"+name+" work")
			rin.AwaitText("weather", "work")
			first := allowUntilAnswered(t, rin.Machine, thread, "First.").Text
			heard := l.model.Heard()
			if strings.Contains(heard, "-SECRET") || strings.Contains(heard, "GITCRYPTKEY") || !strings.Contains(heard, "GIT-WORKS-5000") {
				t.Errorf("the turn read a secret, or its git failed:\n%s", rin.Run("debug", name))
			}
			if !strings.Contains(first, "is not lent or does not work here: private/db") || !strings.Contains(first, "3 files changed") || strings.Contains(first, "Not committed") {
				t.Errorf("the answer is %s", first)
			}
			if strings.Contains(first, "--path ~/weather/.git") {
				t.Errorf("the owner is advised to lend their key: %s", first)
			}
			l.model.Play(model.Run("git status --short && git -C lib log -1 && echo more >lib/more.txt"), model.Say("Second."))
			sam.Run("say", "--thread", thread, "@rin·"+name+" more")
			allowUntilAnswered(t, rin.Machine, thread, "Second.")
			sam.AwaitOutput("+++ b/lib/more.txt", "diff", thread)
			if got := rin.Sh("weather", "git status --short; cat lib/lib.txt"); got != "old" {
				t.Errorf("before the landing the checkout has %q", got)
			}
			rin.Run("land", thread, "--yes")
			got := rin.Sh("weather", "git status --short; cat lib/lib.txt lib/deep/deep.txt lib/more.txt private/db; tail -1 small.bin; git lfs fsck >/dev/null; git worktree list | wc -l")
			if got != "old\nnew\nold\nnew\nmore\nOLD-SECRET\n3000\n2" {
				t.Errorf("after the landing the checkout has %q", got)
			}
		})
	}
}

func TestALentTurnInABareLayout(t *testing.T) {
	for name, install := range map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) {
				m.Install("bwrap")
				m.Install("socat")
				equip(m)
			})
			rin, sam := l.rin, l.sam
			rin.Sh("", `git clone -q --bare weather root/.bare; cd root; echo 'gitdir: ./.bare' >.git; git worktree add -q main; git worktree add -q other
				for folder in . main other; do echo A-SECRET >$folder/.env; done`)
			rin.Run("space", "add", "weather", "root")
			l.model.Play(model.Run("cat ~/root/.env ~/root/main/.env ~/root/other/.env; git log --format=%s >log.txt"), model.Say("Logged."))
			thread := sam.Run("say", "--space", "weather", "@rin·"+name+" work")
			rin.AwaitText("weather", "work")
			allowUntilAnswered(t, rin.Machine, thread, "Logged.")
			rin.Run("land", thread, "--yes")
			if got := rin.Read("root/main/log.txt"); got != "first\n" || strings.Contains(l.model.Heard(), "A-SECRET") {
				t.Errorf("the turn read a secret, or %q landed", got)
			}
		})
	}
}

// A step's tree is deleted when it ends, so its work must by then be somewhere else.
func TestAGoalInARepositoryWithSubmodulesAndFilters(t *testing.T) {
	rin := story.Alone(t, "rin")
	scripted := rin.InstallClaude()
	equip(rin)
	rin.Run("init")
	rin.Repo("weather")
	rin.Sh("weather", addLFS+addSubmodules+`git branch teamroom; git init -q --bare ../origin; git remote add origin "file://$HOME/origin"; git push -q origin main`)
	rin.Run("space", "add", "weather", "weather")
	rin.Run("config", "push", "yes")
	scripted.Improvise(func(request string) model.Step {
		step := part.FindStringSubmatch(request)
		switch {
		case step == nil:
			return model.Say(`{"steps":[{"title":"One","done_when":"d"},{"title":"Two","done_when":"d","needs":[1]}]}`)
		case step[1] != "Build only":
			return model.Say("Verdict: approve")
		case strings.Contains(request, ": DID"):
			return model.Say("Built.")
		case step[2] == "1":
			return model.Run("echo one >>lib/deep/deep.txt; seq 3000 >small.bin; : DID")
		}
		return model.Run("echo two >>lib/deep/deep.txt; git init -q tool; echo STRAY >tool/file; : DID")
	})
	rin.AwaitOutput("claude", "agents")
	rin.Run("agent", "rate", "1000", "claude")
	allow(t, story.Hosted{Machine: rin})
	id := rin.Run("say", "--space", "weather", "@team show gusts")
	if ready := rin.AwaitText("weather", "Every step is merged").Text; !strings.Contains(ready, "`lib/deep/deep.txt` +2") || !strings.Contains(ready, "could not be pushed") {
		t.Errorf("the goal ended with %s", ready)
	}
	rin.AwaitText("weather", "Its worktree stays")
	if kept := rin.Find(".teamroom/worktrees", "STRAY"); len(kept) != 1 {
		t.Errorf("the stray repository is in %q", kept)
	}
	rin.Run("land", id)
	rin.AwaitText("weather", "must be pushed before the branch is: lib, lib/deep")
	if got := rin.Sh("weather", "git status --short; cat lib/deep/deep.txt; tail -1 small.bin; git -C ../origin branch; git worktree list | wc -l"); got != "old\none\ntwo\n3000\n  main\n2" {
		t.Errorf("after the landing there is %q", got)
	}
}
