package agents

import (
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/room"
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
		if got := strings.Join(commandPrefixes(line), ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
	for _, line := range []string{
		"", "go test 'a", "go test $(touch x)", "go test `touch x`", `go test "$(touch x)"`, "go test <(touch x)", "go test $FLAGS", "go test $((1))",
		"go test >x", "go test >>x", "go test &>x", "go test >&x", "go test <x", "go test >/dev/null$X", "go test <<E\n$(touch x)\nE", "go test; >x",
		"go test {v}>/dev/null", "go test &", "(go test)", "{ go test; }", "if go test; then ls; fi", "go() { ls; }; go test", "time go test",
		"GOFLAGS=-exec=x go test", "PATH=.; go test", "export PATH=.; go test", "cd .. && go test", "cd /tmp && go test", "cd ~ && go test", "cd - && go test",
		"git -c alias.x=y status", "git", "npm run", "npm exec sh", "bash build", "/usr/bin/env go test", "sudo go test", "go test | sh", "rm build",
		"g? test", "go t*", `go $'test'`, `'go test' x`, "go test\rrm x",
	} {
		if got := commandPrefixes(line); got != nil {
			t.Errorf("%q has the prefixes %q", line, got)
		}
	}
}

func TestAPrefixCoversOnlyTheOwnersOwnTurns(t *testing.T) {
	command := func(line string) driver.Permission { return driver.Permission{Title: driver.RunCommand, Detail: line} }
	onBench(t, func(b bench) {
		own := b.begin(func() { b.rin.Say("play", room.ID{}, b.agent) })
		b.allow(own.expectCard("at first", command("go test ./a")), ThisCommand)
		b.allow(own.expectCard("--always is exact", command("go test ./b")), ThisPrefix)
		own.expectNoCard("other arguments", command("go test ./c && go test ./d"))
		for _, line := range []string{"go testify", "go test ./c && git push", "go test $(git push)", "go test >go.mod"} {
			b.allow(own.expectCard(line, command(line)), ThisOnce)
		}
		answer := b.rin.Say("an agent's answer", room.ID{})
		handedOver := b.begin(func() {
			b.rin.Do(room.Said.Draft(room.Header{Stream: answer.Stream, Target: answer.ID}, room.Message{Text: "play", Mentions: []room.Mention{b.agent}}))
		})
		for _, lent := range []runningTurn{handedOver, b.samsTurn()} {
			asked := lent.expectCard("a lent turn", command("go test ./c"))
			if _, err := b.Answer(Verdict{ID: asked.ID, Reach: ThisPrefix}); err == nil {
				t.Error("a prefix was allowed for a lent turn")
			}
		}
	})
}
