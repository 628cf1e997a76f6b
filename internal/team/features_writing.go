package team

import (
	"teamroom/internal/features/writing"
	"teamroom/internal/serve"
)

func startWriting(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		writing.Register(r, writing.Deps{Agents: t.Agents})
	}
}
