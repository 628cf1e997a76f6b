package team

import (
	"log/slog"
	"path/filepath"
	"time"

	"teamroom/agents"
	"teamroom/agents/sessions"
	"teamroom/calls"
	"teamroom/calls/device"
	"teamroom/internal/git"
	"teamroom/internal/notify"
	"teamroom/internal/presence"
	"teamroom/internal/preview"
	"teamroom/internal/proc"
	"teamroom/internal/settings"
	"teamroom/internal/wake"
	peers "teamroom/sync"
	"teamroom/sync/tailnet"
)

// Shared is what all teams on a machine have in common.
type Shared struct {
	Home, Program string
	Env           proc.Env
	Git           git.Runner
	Node          *peers.Node
	Machine       *agents.Machine
	Sessions      *sessions.Local
	Phone         *calls.Phone
	Settings      *settings.Settings
	Activity      *presence.Activity
	Outlets       *notify.Outlets
	Web           *preview.Web
	// Changed is fired at any change to a store or to live state.
	Changed *wake.Signal
	Log     *slog.Logger
}

// NewShared returns what a machine's teams will share, with none of it running.
func NewShared(home, program string, env proc.Env, net *tailnet.Tailnet, version string, log *slog.Logger) (s Shared, err error) {
	s = Shared{Home: home, Program: program, Sessions: sessions.NewLocal(env, home), Env: env, Git: git.New(env), Changed: &wake.Signal{}, Web: preview.New(preview.System()), Log: log}
	if s.Settings, err = settings.Load(filepath.Join(home, selfFolder), s.Changed); err != nil {
		return s, err
	}
	s.Node = peers.NewNode(net, version, s.Changed, log)
	s.Machine = agents.NewMachine(s.lender(), env, s.Changed)
	s.Phone = &calls.Phone{Settings: s.callSettings, Keep: device.Keep}
	s.Activity = presence.NewActivity(s.Changed, func() time.Duration { return s.Settings.Config().AwayAfter })
	s.Outlets = &notify.Outlets{Env: env, Mode: func() string { return s.Settings.Config().Notifications }}
	return s, nil
}
