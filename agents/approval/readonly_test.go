package approval_test

import (
	"testing"

	"teamroom/agents/approval"
)

func TestCommandsThatOnlyRead(t *testing.T) {
	reading := []string{
		"ls -la", "cat go.mod | head -20", `grep -rn "a{1,2}" . 2>/dev/null | sort | uniq -c`, "cd /work/tree && git log --oneline -5",
		"git -C sub --no-pager diff main", `find . -name '*.go' -not -path './vendor/*'`,
		"sed -n '10,20p' main.go", "rg --pretty foo; wc -l *.go",
	}
	for _, line := range reading {
		if !approval.OnlyReads(line) {
			t.Errorf("%q is taken to write", line)
		}
	}
	others := []string{
		"", "touch x", "ls > x", "cat a | tee b", "ls && rm x", "echo $(touch x)", "ls &", "X=1 ls", "./ls", "go test ./...", "ls 'unclosed",
		"find . -delete", `find . -\delete`, "find . -{delete,print}", "find . -exec rm {} +", "rg --pre ./script x", "sort -uo a a",
		"sort --output=a a", "uniq a b", "tree -o x", "sed -i s/a/b/ x", "sed -n 1p -i x", "sed -n 'w x' a",
		"git", "git checkout .", "git diff --output=x", "git -c core.pager=x log", "git grep -Orm x",
	}
	for _, line := range others {
		if approval.OnlyReads(line) {
			t.Errorf("%q is taken to only read", line)
		}
	}
}
