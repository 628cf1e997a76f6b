package team

import (
	"teamroom/internal/features/calls"
	"teamroom/internal/serve"
	"teamroom/room"
)

func startCalls(s *Set) registrar {
	phone := calls.NewPhone(s.Settings, s.Env, s.Home)
	s.keepAwake = append(s.keepAwake, phone.Busy)
	return func(r *serve.Registry, t *Team) {
		t.Mesh.Callers = func() map[room.DeviceID]bool { return phone.Callers(t.Mesh, t.Store.Device()) }
		calls.Register(r, calls.Deps{
			Store: t.Store, Places: t.Places, Mesh: t.Mesh, Agents: t.Agents, FoldHuddle: t.Huddles.Fold, Phone: phone, Log: t.log,
		})
	}
}
