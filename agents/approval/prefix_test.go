package approval

import (
	"strings"
	"testing"
)

func TestOnlyAPlainLineHasPrefixes(t *testing.T) {
	for line, want := range map[string]string{
		`go test ./... -run 'Test$' -v`:                "go test",
		`"go" test "./a b"`:                            "go test",
		`cd web && npm run build 2>&1 | tail -5`:       "npm run build, tail",
		"go vet ./...; go test ./a >/dev/null\nls *.c": "go vet, go test, ls",
		`go test ./... && git push`:                    "go test, git push",
		`./gradlew test # && rm x`:                     "./gradlew test",
	} {
		if got := strings.Join(CommandPrefixes(line), ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	for _, line := range []string{
		"", "go test 'a", "go test $(touch x)", "go test `touch x`", `go test "$(touch x)"`, "go test <(touch x)",
		"go test $FLAGS", "go test $((1))",
		"go test >x", "go test >>x", "go test &>x", "go test >&x", "go test <x", "go test >/dev/null$X",
		"go test <<E\n$(touch x)\nE", "go test; >x",
		"go test {v}>/dev/null", "go test &", "(go test)", "{ go test; }", "if go test; then ls; fi", "go() { ls; }; go test", "time go test",
		"GOFLAGS=-exec=x go test", "PATH=.; go test", "export PATH=.; go test",
		"cd .. && go test", "cd /tmp && go test", "cd ~ && go test", "cd - && go test",
		"git -c alias.x=y status", "git", "npm run", "npm exec sh", "bash build", "/usr/bin/env go test",
		"sudo go test", "go test | sh", "rm build",
		"g? test", "go t*", `go $'test'`, `'go test' x`, "go test\rrm x",
	} {
		if got := CommandPrefixes(line); got != nil {
			t.Errorf("%q has the prefixes %q", line, got)
		}
	}
}
