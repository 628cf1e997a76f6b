package team

import (
	"runtime"
	"slices"

	"teamroom/internal/awake"
	"teamroom/internal/serve"
)

// startAwake keeps the machine awake during an agent's turn or a call. It adds nothing to a team.
func startAwake(s *Set) registrar {
	needed := func() bool {
		return s.Machine.Busy() || slices.ContainsFunc(s.keepAwake, func(busy func() bool) bool { return busy() })
	}
	keeper := awake.Keeper{Env: s.Env, Platform: runtime.GOOS, Needed: needed, Changed: s.Changed, Log: s.Log}
	s.workers.Add("awake", keeper.Run)
	return func(*serve.Registry, *Team) {}
}
