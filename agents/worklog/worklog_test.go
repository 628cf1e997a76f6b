package worklog

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

func ran(line, output string) Entry {
	return Entry{Step: Step{Kind: Ran, Subject: line, Output: output}, Brief: line}
}

func TestStepsAreCountedAndListedAsTheyBegan(t *testing.T) {
	var r Recorder
	began := time.Now()
	add := func(second int, step Step) {
		r.Add(Entry{Step: step, Began: began.Add(time.Duration(second) * time.Second)}, text.Secrets{})
	}
	add(2, Step{Kind: driver.Read, Subject: "a.go"})
	add(3, Step{Kind: driver.Read, Subject: "a.go"})
	add(4, Step{Kind: driver.Edited, Subject: "b.go"})
	add(1, Step{Kind: Ran, Subject: "serve", Exit: 1})
	add(5, Step{Kind: driver.Denied, Subject: "rm"})
	add(6, Step{Kind: driver.Searched, Subject: "Wind"})

	if got := r.Counts().String(); got != "Read 1 file, edited 1, ran 1, 1 failed, 1 denied, 1 search" {
		t.Errorf("the counts are %q", got)
	}
	var subjects []string
	for _, step := range r.Whole(text.Secrets{}).Steps {
		subjects = append(subjects, step.Subject)
	}
	if got := strings.Join(subjects, " "); got != "serve a.go a.go b.go rm Wind" {
		t.Errorf("the steps are %s", got)
	}
}

func TestALongTurnKeepsTheStartAndTheEndOfEverything(t *testing.T) {
	const commands = maxSteps + 10
	var r Recorder
	output := "FIRST\n" + strings.Repeat("a line\n", 200) + "LAST"
	for i := range commands {
		r.Add(ran(fmt.Sprint("test ", i), output), text.Secrets{})
	}
	file, err := Encode(r.Whole(text.Secrets{}))
	if err != nil || len(file) > 2*maxHeld {
		t.Fatalf("the file has %d bytes: %v", len(file), err)
	}
	log, err := Decode(file)
	if err != nil || len(log.Steps) != maxSteps+1 || r.Counts().Ran != commands {
		t.Fatalf("%d steps of %d are left: %v", len(log.Steps), r.Counts().Ran, err)
	}
	if note := log.Steps[maxSteps/2].Subject; note != "[… 10 steps cut …]" || log.Steps[maxSteps].Subject != fmt.Sprint("test ", commands-1) {
		t.Errorf("the middle is %q, and the end %q", note, log.Steps[maxSteps].Subject)
	}
	got := log.Steps[0].Output
	if !strings.HasPrefix(got, "FIRST\n") || !strings.Contains(got, " cut …]\n") || !strings.HasSuffix(got, "\nLAST") {
		t.Errorf("the first output is %q", got)
	}
}

func TestASecretThatIsKnownLaterIsMaskedWhereverTheCutFalls(t *testing.T) {
	const secret = "QWXZJKVQ" + "ZXWKJQVX"
	later := text.Secrets{}.With(secret)
	for shift := range len(secret) + 1 {
		edge := strings.Repeat(".", maxText/2-shift)
		var r Recorder
		r.Add(ran("login "+secret, edge+secret+strings.Repeat(".", maxText)+secret+edge), text.Secrets{})
		shown := fmt.Sprint(r.Whole(later), r.Withheld(later))
		for i := 0; i+3 <= len(secret); i++ {
			if strings.Contains(shown, secret[i:i+3]) {
				t.Fatalf("with a shift of %d the log has %q", shift, strings.ReplaceAll(shown, ".", ""))
			}
		}
	}
}

func TestOutputIsKeptAsATerminalWouldHaveLeftIt(t *testing.T) {
	got := Plain("\x1b[31mFAIL\x1b[0m\tx\r\n10%\r100%\n\x1b]0;never closed\nbell\a \xff\n\n")
	if want := "FAIL\tx\n100%\n\nbell␇ �"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
