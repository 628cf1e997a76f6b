package worktree_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
)

// BenchmarkATurn times git's part of turns that each change one file and add another.
func BenchmarkATurn(b *testing.B) {
	for _, files := range []int{200, 20_000, 200_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			home, ctx := b.TempDir(), b.Context()
			env := proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
			g := git.New(env).As("rin", "rin@example.com")
			cmd := exec.Command("sh", "-ec", fmt.Sprintf(`git init -qb main project; cd project; blob=$(echo text | git hash-object -w --stdin)
				seq %d | awk -v blob=$blob '{ printf "100644 %%s\td%%d/f%%d\n", blob, $1 / 100, $1 }' | git update-index --index-info
				git -c user.name=rin -c user.email=rin@example.com commit -qm first`, files))
			cmd.Dir, cmd.Env = home, env
			crew.Must(cmd.Output())(b)
			project := crew.Must(g.Discover(ctx, filepath.Join(home, "project")))(b)

			began := time.Now()
			tree := crew.Must(worktree.Create(ctx, g, project, home, "teamroom/x", "HEAD", worktree.Lent))(b)
			crew.Must(tree.Files().Omitted(ctx, g))(b)
			given := crew.Must(tree.Files().Loose(ctx, g))(b)
			created := time.Since(began)

			var starting, ending time.Duration
			for n := 0; b.Loop(); n++ {
				began = time.Now()
				if _, _, err := tree.Reopen(ctx, g); err != nil {
					b.Fatal(err)
				}
				start := worktree.Start{Commit: tree.Tip(ctx, g), Given: given, Before: crew.Must(tree.Files().Loose(ctx, g))(b)}
				crew.Must(tree.Guard(ctx, g, home+"/guard"))(b)
				starting += time.Since(began)
				for _, name := range []string{"d0/f1", fmt.Sprint("new", n)} {
					if err := os.WriteFile(filepath.Join(tree.Dir, name), fmt.Append(nil, n), 0o644); err != nil {
						b.Fatal(err)
					}
				}
				began = time.Now()
				crew.Must(tree.Commit(ctx, g, "work", start))(b)
				tree = tree.Rebased(ctx, g)
				crew.Must(tree.History().Changes(ctx, g))(b)
				if err := worktree.Verify(ctx, g, project, tree.Base, tree.Tip(ctx, g)); err != nil {
					b.Fatal(err)
				}
				crew.Must(tree.History().Diff(ctx, g, 1<<20))(b)
				crew.Must(tree.History().Added(ctx, g, start.Commit))(b)
				crew.Must(tree.History().Bundle(ctx, g, tree.Base))(b).Close()
				ending += time.Since(began)
			}
			b.ReportMetric(created.Seconds()*1000, "ms-new-tree")
			b.ReportMetric(starting.Seconds()*1000/float64(b.N), "ms-start")
			b.ReportMetric(ending.Seconds()*1000/float64(b.N), "ms-end")
		})
	}
}

// BenchmarkAView times opening and closing a view, with a default branch of 50,000 commits and 2,000 files.
func BenchmarkAView(b *testing.B) {
	home, ctx := b.TempDir(), b.Context()
	env := proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	g := git.New(env).As("rin", "rin@example.com")
	cmd := exec.Command("sh", "-ec", `git init -qb main project; cd project; seq 50000 | awk '{
		printf "commit refs/heads/main\ncommitter rin <rin@example.com> %d +0000\ndata 0\n", $1
		printf "M 100644 inline d%d/f%d\ndata <<END\n%d\nEND\n", $1 % 40, $1 % 2000, $1 }' | git fast-import --quiet`)
	cmd.Dir, cmd.Env = home, env
	crew.Must(cmd.Output())(b)
	project := crew.Must(g.Discover(ctx, filepath.Join(home, "project")))(b)
	tree := crew.Must(worktree.Create(ctx, g, project, home, "teamroom/x", "", worktree.Lent))(b)
	turn := func() {
		if err := tree.View().Open(ctx, g, "rin·claude", nil); err != nil {
			b.Fatal(err)
		}
		crew.Must(tree.View().Close(ctx, g))(b)
	}
	began := time.Now()
	turn()
	first := time.Since(began)
	for b.Loop() {
		next := crew.Must(g.Run(ctx, project, "commit-tree", "main^{tree}", "-p", "main", "-m", "next"))(b)
		crew.Must(g.Run(ctx, project, "update-ref", "refs/heads/main", next))(b)
		turn()
	}
	b.ReportMetric(first.Seconds()*1000, "ms-first")
}
