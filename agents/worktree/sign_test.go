package worktree_test

import (
	"os/exec"
	"strings"
	"testing"

	"teamroom/agents/worktree"
)

func (p project) signWithSSH() {
	p.t.Helper()
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		p.t.Skip("signing needs ssh-keygen")
	}
	p.sh(p.home, `ssh-keygen -q -t ed25519 -N '' -f key; echo "rin@example.com $(cat key.pub)" >signers
		git config --global gpg.format ssh; git config --global user.signingKey "$HOME/key"
		git config --global gpg.ssh.allowedSignersFile "$HOME/signers"; git config --global commit.gpgSign true`)
}

func TestCommitsHaveTheRepositorysAddress(t *testing.T) {
	for name, c := range map[string]struct{ settings, want string }{
		"its own": {"git config user.email rin@work.example", "rin@work.example"},
		"included": {`printf '[user]\nemail = rin@work.example\n' >"$HOME/work"
			git config --global 'includeIf.gitdir:**/my project/.path' "$HOME/work"`, "rin@work.example"},
		"none": {"git config --global --unset user.email", "rin@tailnet.example"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withSubmodules(t)
			tree := p.tree()
			p.sh(p.Dir, "git commit -q --allow-empty -m meanwhile; git -C lib config user.email rin@lib.example; "+c.settings)
			p.turn(tree, nil, "echo new >lib/lib.txt")
			p.land(tree)
			want := strings.ReplaceAll("rin @ @\nrin·claude @ @\nrin@lib.example", " @", " "+c.want)
			p.expect(p.Dir, "git show -s --format='%an %ae %ce' HEAD HEAD^2; git -C lib log -1 --format=%ae", want)
		})
	}
}

func TestWhatLandsIsSigned(t *testing.T) {
	p, ctx := withSubmodules(t), t.Context()
	p.signWithSSH()
	tree := p.tree()
	p.turn(tree, nil, "echo new >lib/deep/deep.txt")
	p.turn(tree, nil, "echo new >lib/lib.txt")
	p.sh(p.Dir, `git commit -q --allow-empty -m meanwhile; mv ../key ../away; mv ../key.pub ../away.pub`)
	p.refuses(tree, "signing failed")
	p.sh(p.home, "mv away key")
	p.land(tree)
	p.expect(p.Dir, "git log --format=%G? "+tree.Base+"..; git -C lib log --format=%G?%an origin/main..; git -C lib/deep log --format=%G? origin/main..",
		"G\nG\nG\nG\nGrin·claude\nGrin·claude\nG")
	p.expect(p.Dir, "git status --short; git -C lib show $(git rev-parse HEAD^2~:lib) -s --format=%G?", "G")
	if !tree.Remove(ctx, p.g, nil) {
		t.Error("the tree stayed")
	}
}

func TestACommitIsSignedOnce(t *testing.T) {
	for _, kind := range []string{"with a tree", "bare"} {
		t.Run(kind, func(t *testing.T) {
			p, ctx := newProject(t), t.Context()
			p.signWithSSH()
			p.addOrigin()
			tree := p.tree()
			branch := tree
			if kind == "bare" {
				branch = worktree.Bare(p.Repo, tree.Branch, tree.Base)
			}
			for _, script := range []string{"echo one >one", "echo two >two"} {
				p.turn(tree, nil, script)
				// Another committer gives another id to whatever is signed again.
				p.sh(p.Dir, "git config user.name '"+script[5:8]+"'")
				if err := branch.Push(ctx, p.g); err != nil {
					t.Fatal(err)
				}
			}
			p.land(branch)
			p.expect(p.Dir, "git log --format=%G?%cn -2; git rev-list --count HEAD...origin/teamroom/x", "Gtwo\nGone\n0")
		})
	}
}
