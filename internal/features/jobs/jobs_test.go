package jobs_test

import (
	"os"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

// start returns a machine that has run a first job, as it takes none until its worker has begun.
func start(t *testing.T) *harness.Machine {
	m := harness.New(t)
	await.That(t, "the worker of the jobs", func() bool {
		_, err := m.Try("run --wake 'look at it' -- 'echo first; exit 4'")
		return err == nil
	})
	return m
}

func awaitJob(t *testing.T, m *harness.Machine, state string) (found api.Job) {
	t.Helper()
	await.That(t, "a job that is "+state, func() bool {
		for _, job := range harness.List(m, api.RunJob, api.JobInput{List: true}) {
			if job.State == state {
				found = job
			}
		}
		return found.ID != ""
	})
	return found
}

func output(t *testing.T, job api.Job) string { return string(crew.Must(os.ReadFile(job.Output))(t)) }

func TestTheOwnerIsNotifiedOfACommandsEnd(t *testing.T) {
	m := start(t)
	if job := awaitJob(t, m, "ended"); *job.Exit != 4 || output(t, job) != "first\n" {
		t.Errorf("the job is %+v", job)
	}
	await.That(t, "the notification", func() bool { return strings.Contains(m.Run("inbox"), "ended with exit code 4") })
	m.Refuse("run", "give a command to run")
	m.Refuse("run --to beef -- git version", "no coding session has that id")
}

func TestAnAgentCannotSeeOrStopTheOwnersCommand(t *testing.T) {
	m := start(t)
	awaitJob(t, m, "ended")
	m.Expect("run -- /bin/sleep 600", "You will be notified when it ends.")
	id := awaitJob(t, m, "running").ID

	agent := m.AsAgent("claude", "mine")
	if listed := agent.Run("run --list"); listed != "" {
		t.Errorf("the agent is shown %s", listed)
	}
	agent.Refuse("run --stop "+id, "no command has the id")
	m.Expect("run --stop "+id, "Stopped it.")
	awaitJob(t, m, "stopped")
}

func TestAnAgentsCommandRunsOnlyOnceAllowed(t *testing.T) {
	m := start(t)
	agent := m.AsAgent("claude", "mine")
	agent.Client.Env = []string{"PLANTED=by the agent"}
	input := api.JobInput{Command: []string{`echo "$TEAMROOM_TURN:$PLANTED"`}}

	wait := harness.Begin(agent, api.RunJob, input)
	m.Run("deny " + m.NextApproval().ID)
	if _, err := wait(); err == nil || agent.Run("run --list") != "" {
		t.Fatalf("a denied command ended with %v", err)
	}

	wait = harness.Begin(agent, api.RunJob, input)
	asked := m.NextApproval()
	if !strings.Contains(asked.Detail, "cd "+m.Home+" && echo") {
		t.Errorf("the owner is shown %q", asked.Detail)
	}
	m.Run("allow " + asked.ID)
	if out := crew.Must(wait())(t); !strings.Contains(out, "so end your turn now") {
		t.Errorf("the agent is told %q", out)
	}
	if got := output(t, awaitJob(t, agent, "ended")); got != "none:\n" {
		t.Errorf("its token and the agent's variable are %q", got)
	}
	// The session has no transcript, so the owner is told in its place.
	await.That(t, "the notification", func() bool { return strings.Contains(m.Run("inbox"), `echo "$TEAMROOM_TURN`) })
}
