package codex

import (
	"context"
	"path/filepath"
	"strings"

	"teamroom/agents/driver"
)

// Codex's plan mode is only words to its model. What keeps the files as they are is teamroom's sandbox in a lent turn, and
// a read-only profile of Codex's in the owner's own. A thread keeps its mode, its profile and its approval policy when
// it is resumed, so the first turn after a plan must set all three again.

const (
	planMode, defaultMode = "plan", "default"
	readOnlyProfile       = ":read-only"
	planProfile           = "teamroom-plan"

	onlyPlanning = "You are planning, so nothing may be changed yet. Put this step in your plan."
)

// plans reports whether a turn is in plan mode. Where there are no files to change, a plan is just the answer.
func plans(t driver.Turn) bool {
	return t.Plan && (t.Kind == driver.Yours || t.Kind == driver.Lent)
}

type profile struct {
	Extends    string            `json:"extends"`
	Filesystem map[string]string `json:"filesystem"`
}

// holdOwnPlan makes a thread of the owner's read-only. An approved command would leave the sandbox, so none is asked for.
// So would one that the owner's rules allow, unless the profile hides some path. Any path will do.
func (d Driver) holdOwnPlan(thread *params) {
	hidden := map[string]string{filepath.Join(d.homes, "hidden"): "deny"}
	thread.Config.Profiles = map[string]profile{planProfile: {Extends: readOnlyProfile, Filesystem: hidden}}
	thread.Profile = planProfile
	thread.Approval = neverAsk
}

// lacksPlanProfile reports whether a thread was not resumed because a plan's turn, which was stopped, left it with planProfile.
func (f fault) lacksPlanProfile() bool { return strings.Contains(f.Message, "`"+planProfile+"`") }

// modeSettings returns what each turn/start must say of the thread's mode.
func (c *conversation) modeSettings(ctx context.Context, thread result, wasPlanning bool) (params, error) {
	settings := modeSettings{Model: thread.Model, Effort: thread.ReasoningEffort}
	switch {
	case plans(c.Turn):
		return params{Mode: &collaborationMode{planMode, settings}}, nil
	case !wasPlanning:
		return params{}, nil
	case c.Kind != driver.Yours:
		return params{Mode: &collaborationMode{defaultMode, settings}}, nil
	}
	// Only a new thread shows what the owner's settings come to in this folder.
	probe := params{Dir: c.Dir, Ephemeral: true, Config: &overrides{Projects: c.thread.Config.Projects}}
	usual, err := c.server.await(ctx, "thread/start", probe)
	if err != nil {
		return params{}, err
	}
	restored := params{
		Mode: &collaborationMode{defaultMode, settings}, Approval: usual.ApprovalPolicy, Profile: usual.ActivePermissionProfile.ID,
	}
	if restored.Profile == "" {
		restored.SandboxPolicy = usual.Sandbox
	}
	return restored, nil
}

// finishPlan gives the host the plan. If the model has marked none, the host takes the answer for one.
func (c *conversation) finishPlan(ctx context.Context) error {
	c.speech.endAnswer()
	if c.plan != "" {
		c.host.Planned(c.plan)
	}
	if c.Kind != driver.Yours {
		return nil
	}
	// The owner's own screen does not know planProfile, and could not resume a thread that has it.
	_, err := c.server.await(ctx, "thread/settings/update", params{Thread: c.thread.Thread, Profile: readOnlyProfile})
	return err
}
