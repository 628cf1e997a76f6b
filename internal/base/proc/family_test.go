package proc

import (
	"crypto/rand"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAFamilyKeepsItsOrphansAndTakesNoStranger(t *testing.T) {
	process := func(pid, parent, session int) entry {
		return entry{Process: Process{PID: pid, Start: 1}, parent: parent, session: session}
	}
	daemon, agent := process(5, 1, 5), process(10, 5, 10)
	f := &family{members: []Process{agent.Process}, sessions: map[int]bool{10: true}}
	for _, step := range []struct {
		name  string
		table []entry
		want  []int
	}{
		{"a shell is forked", []entry{process(20, 10, 10), agent, daemon}, []int{10, 20}},
		{"it made a session, started a job and ended", []entry{daemon, agent, process(21, 1, 20), process(30, 1, 30)}, []int{10, 21}},
		{"the agent ended, and the job left a child", []entry{daemon, process(22, 1, 20)}, []int{22}},
		{"that made a session", []entry{daemon, process(22, 1, 22)}, []int{22}},
		{"a stranger has the shell's pid", []entry{daemon, process(22, 1, 22), process(20, 1, 20), process(23, 20, 20)}, []int{22}},
		{"all have ended", []entry{daemon}, nil},
	} {
		f.update(step.table)
		var got []int
		for _, member := range f.members {
			got = append(got, member.PID)
		}
		slices.Sort(got)
		if !slices.Equal(got, step.want) {
			t.Fatalf("%s: the members are %v, want %v", step.name, got, step.want)
		}
	}
}

func TestAFamilyIsLookedAtOnlyForANewcomerOrAnEvent(t *testing.T) {
	agent, shell := Process{PID: 10}, Process{PID: 20}
	looks := [][]Process{{agent}, {agent}, {agent, shell}, {agent, shell}, {shell}, nil}
	var steps []string
	living := func() []Process {
		steps = append(steps, "look")
		members := looks[0]
		looks = looks[1:]
		return members
	}
	watch := func(p Process) { steps = append(steps, "watch "+strconv.Itoa(p.PID)) }
	track(living, watch, func() { steps = append(steps, "wait") })

	const want = "look, watch 10, look, wait, look, watch 20, look, wait, look, wait, look"
	if got := strings.Join(steps, ", "); got != want {
		t.Errorf("it did: %s", got)
	}
}

func TestAChildIsFoundWhoseParentEndedWhileTheTableWasRead(t *testing.T) {
	parent, child := Process{PID: 10}, Process{PID: 11}
	f := &family{members: []Process{parent}, sessions: map[int]bool{parent.PID: true}}
	readings := [][]entry{{}, {{Process: child, parent: 1, session: parent.PID}}}
	f.look(func() []entry {
		next := readings[0]
		readings = readings[1:]
		return next
	})
	if !slices.Equal(f.members, []Process{child}) {
		t.Errorf("the members are %v", f.members)
	}
}

// With env -i, Linux shows as little of sleep's environment as macOS does.
func TestAnOrphanWhoseEnvironmentIsHiddenIsMarked(t *testing.T) {
	mark := TurnVariable + "=" + rand.Text()
	var printed strings.Builder
	cmd := Command(t.Context(), "/bin/sh", "-c", "/usr/bin/env -i /bin/sleep 600 >/dev/null & echo $!")
	cmd.Env = Env{mark}
	cmd.Stdout = &printed
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	follow(cmd)
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(printed.String()))
	if err != nil {
		t.Fatal(err)
	}
	orphan, _ := Of(pid)
	defer Kill(orphan)
	stranger := exec.CommandContext(t.Context(), "/bin/sleep", "600")
	if err := stranger.Start(); err != nil {
		t.Fatal(err)
	}
	for !slices.Equal(Names([]Process{orphan}), []string{"sleep"}) && orphan.Alive() {
		time.Sleep(time.Millisecond)
	}

	if got := Marked(mark); !slices.Equal(got, []Process{orphan}) {
		t.Errorf("the marked are %v, want %v", got, orphan)
	}
	if got := Marked(TurnVariable + "=" + rand.Text()); len(got) > 0 {
		t.Errorf("another turn has %v", got)
	}
}
