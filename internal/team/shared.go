package team

import (
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/sessions"
	"teamroom/calls"
	"teamroom/calls/device"
	"teamroom/internal/apps"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/internal/notify"
	"teamroom/internal/presence"
	"teamroom/internal/preview"
	"teamroom/internal/scripts"
	"teamroom/internal/self"
	"teamroom/internal/sshd"
	"teamroom/internal/webhook"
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
	Self          *self.Files
	Models        *settings.File[endpoint.Models]
	Servers       *settings.File[endpoint.Servers]
	Activity      *presence.Activity
	Outlets       *notify.Outlets
	Push          *notify.Push
	SSH           *sshd.Server
	Hooks         *webhook.Server
	Apps          *apps.Apps
	Scripts       *scripts.Scripts
	Web           *preview.Web
	// Changed is fired at any change to a store or to live state.
	Changed *wake.Signal
	Log     *slog.Logger
}

// NewShared returns what a machine's teams will share, with none of it running. It is told which lines of a routine are commands.
func NewShared(home, program string, env proc.Env, net *tailnet.Tailnet, version string, checkLine func(string) error, log *slog.Logger) (s Shared, err error) {
	s = Shared{Home: home, Program: program, Sessions: sessions.NewLocal(env, home), Env: env, Git: git.New(env), Changed: &wake.Signal{}, Web: preview.New(preview.System()), Log: log}
	if s.Settings, err = settings.Load(filepath.Join(home, selfFolder), s.Changed); err != nil {
		return s, err
	}
	s.Self = &self.Files{Dir: s.Settings.Path(""), Git: s.Git, Check: checkLine, Changed: s.Changed}
	s.Models, s.Servers = settings.Add[endpoint.Models](s.Settings, "models.yaml"), settings.Add[endpoint.Servers](s.Settings, "mcp.yaml")
	s.Node = peers.NewNode(net, version, s.Changed, log)
	s.Machine = agents.NewMachine(s.lender(), env, s.Changed)
	s.Phone = &calls.Phone{Settings: s.callSettings, Keep: device.Keep}
	s.Activity = presence.NewActivity(s.Changed, func() time.Duration { return s.Settings.Config().AwayAfter })
	s.Outlets = &notify.Outlets{Env: env, Mode: func() string { return s.Settings.Config().Notifications }}
	s.Push = &notify.Push{Changed: s.Changed, Settings: func() (string, bool) { return s.Settings.Config().Ntfy, s.Settings.Config().NtfyWords }}
	data, at := filepath.Join(home, "data"), func() tailnet.Self { return s.Node.Reach().Self }
	s.SSH, s.Hooks = sshd.New(data, net, at, s.Changed), webhook.New(data, net, at)
	s.Apps, s.Scripts = apps.New(data, driver.Plain(env), s.Changed), scripts.New(data, s.Changed)
	return s, nil
}

// HoldsKey reports whether a text has what looks like a key, or is that of an endpoint's variable.
func (s Shared) HoldsKey(words string) bool {
	return text.LooksLikeKey(words) || slices.ContainsFunc(s.Models.Get().Variables(), func(name string) bool {
		return len(s.Env.Get(name)) >= 12 && strings.Contains(words, s.Env.Get(name))
	})
}

// Path makes one that is given from the home absolute.
func (s Shared) Path(typed string) string {
	if typed == "~" || strings.HasPrefix(typed, "~/") {
		return s.Env.Get("HOME") + typed[1:]
	}
	return typed
}

// Keyless is the daemon's environment less the endpoints' keys, for what an agent runs.
func (s Shared) Keyless() proc.Env { return s.Env.Without(s.Models.Get().Variables()...) }
