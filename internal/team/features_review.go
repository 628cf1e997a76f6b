package team

import (
	"teamroom/internal/features/review"
	"teamroom/internal/serve"
)

func startReview(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		review.Register(r, review.Deps{Store: t.Store, Agents: t.Agents, Asker: t.Asker, Attachments: t.Attachments, Git: s.Git})
	}
}
