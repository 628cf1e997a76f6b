package team

import (
	"teamroom/internal/features/delivery"
	"teamroom/internal/serve"
)

func startDelivery(s *Set) registrar {
	connected := func(t *Team) delivery.Team {
		return delivery.Team{Store: t.Store, Off: t.Off, Linked: t.Mesh.Linked, Online: t.Mesh.Online, CutOffFrom: t.Mesh.CutOffFrom}
	}
	allTeams := func() (all []delivery.Team) {
		for _, t := range s.All() {
			all = append(all, connected(t))
		}
		return all
	}
	return func(r *serve.Registry, t *Team) {
		delivery.Register(r, delivery.Deps{Team: connected(t), Teams: allTeams, Changed: s.Changed})
	}
}
