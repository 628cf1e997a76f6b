package caller

import (
	"teamroom/agents/sessions"
	"teamroom/internal/base/proc"
	"teamroom/internal/serve"
)

// Session returns the id of the coding session that the caller belongs to, or "" if that is not known.
// An agent that does not name its session is found by its process.
func Session(req *serve.Request, local *sessions.Local) string {
	if req.Session != "" || req.Agent == "" {
		return req.Session
	}
	return local.Of(proc.Lineage(req.PID))
}
