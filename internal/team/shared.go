package team

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/lender"
	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/internal/presence"
	"teamroom/internal/preview"
	"teamroom/internal/self"
	peers "teamroom/sync"
	"teamroom/sync/tailnet"
)

// Shared is what all teams on a machine have in common.
type Shared struct {
	Options
	Git      git.Runner
	Node     *peers.Node
	Machine  *agents.Machine
	Sessions *sessions.Local
	Settings *settings.Settings
	Self     *self.Files
	Models   *settings.File[endpoint.Models]
	Servers  *settings.File[endpoint.Servers]
	Activity *presence.Activity
	Holds    *presence.Holds
	Web      *preview.Web
	// Changed is fired at any change to a store or to live state.
	Changed *wake.Signal
}

// newShared returns what a machine's teams will share, with none of it running.
func newShared(options Options) (s Shared, err error) {
	s = Shared{Options: options, Git: git.New(options.Env), Changed: &wake.Signal{}}
	s.Settings, err = settings.Load(filepath.Join(s.Home, selfFolder), s.Changed)
	if err != nil {
		return s, err
	}
	s.Models = settings.Add[endpoint.Models](s.Settings, "models.yaml")
	s.Servers = settings.Add[endpoint.Servers](s.Settings, "mcp.yaml")
	s.Web = preview.New(preview.System())
	s.Node = peers.NewNode(s.Tailnet, s.Build.Version, s.Changed, s.Log)
	s.Holds = &presence.Holds{}
	s.Activity = presence.NewActivity(s.Changed, func() time.Duration { return s.Settings.Config().AwayAfter })
	s.Self = &self.Files{Dir: s.Settings.Path(""), Git: s.Git, Check: checkRoutineLine, Changed: s.Changed}
	s.Machine = agents.NewMachine(s.lender(), s.Env, s.Changed)
	s.Sessions = sessions.NewLocal(s.Env, s.Home)
	return s, nil
}

// checkRoutineLine says why a line of a routine is no command that it may run, if it is none.
func checkRoutineLine(line string) error {
	_, err := api.ParseLine(line)
	return err
}

// tailnetSelf returns this machine's place on the tailnet, as it was last seen.
func (s Shared) tailnetSelf() tailnet.Self { return s.Node.Reach().Self }

// HoldsKey reports whether a text has what looks like a key, or is that of an endpoint's variable.
func (s Shared) HoldsKey(words string) bool {
	return text.LooksLikeKey(words) || slices.ContainsFunc(s.Models.Get().Variables(), func(name string) bool {
		return len(s.Env.Get(name)) >= 12 && strings.Contains(words, s.Env.Get(name))
	})
}

// KlipyKey is the owner's key for GIFs, if they have one.
func (s Shared) KlipyKey() string {
	return cmp.Or(s.Settings.Config().KlipyKey, s.Env.Get("KLIPY_API_KEY"))
}

// Keyless is the daemon's environment less the endpoints' keys, for what an agent runs.
func (s Shared) Keyless() proc.Env { return s.Env.Without(s.Models.Get().Variables()...) }

// lender gives the agents what the owner has.
func (s Shared) lender() agents.Lender {
	return lender.New(lender.Config{
		Env: s.Env, Settings: s.Settings, State: s.Home, Program: s.Program,
		Keyless: s.Keyless, OwnFiles: s.Self.Told, GIFKey: s.KlipyKey, FindGIF: s.Web.FirstGIF,
	})
}
