package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// EditTools matches the one by which it edits.
const EditTools = "apply_patch"

var inner = lazyregexp.New(`\B[A-Z]`)

// Trust returns the key and the hash by which Codex's settings trust an event's nth hooks in a file. It skips any others.
func Trust(file, event string, n int, hooks driver.Hooks) (key, hash string) {
	event = strings.ToLower(inner.ReplaceAllString(event, "_$0"))
	var raw bytes.Buffer
	e := json.NewEncoder(&raw)
	e.SetEscapeHTML(false)
	_ = e.Encode(struct { // it has only texts and numbers
		Event string `json:"event_name"`
		driver.Hooks
	}{event, hooks})
	return fmt.Sprintf("%s:%s:%d:0", file, event, n), fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(raw.Bytes())))
}

type server struct {
	driver.Server
	Timeout  int    `json:"tool_timeout_sec"`
	Approval string `json:"default_tools_approval_mode"`
}

type hooks struct {
	PreToolUse []driver.Hooks
	State      map[string]map[string]string `json:"state"`
}

// reach gives a thread teamroom's tools and hook. The daemon asks the owner where a tool needs that.
func (o *overrides) reach(t driver.Turn) {
	o.Servers = map[string]server{driver.ServerName: {t.Self.Server(), driver.ToolTime, "approve"}}
	if hook := t.Self.Hook(driver.PreEdit, EditTools); t.Kind == driver.Yours {
		key, hash := Trust("/<session-flags>/config.toml", "PreToolUse", 0, hook)
		o.Hooks = &hooks{[]driver.Hooks{hook}, map[string]map[string]string{key: {"trusted_hash": hash}}}
	}
}
