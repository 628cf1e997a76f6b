// Package service has the commands that make the daemon start at login, and the card that offers that.
// The system's files are written by internal/service.
package service

import (
	"runtime"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/internal/service"
	"teamroom/room"
)

// Deps is what the feature uses.
type Deps struct {
	// Env is the daemon's, Home is teamroom's folder, and Program its binary.
	Env           proc.Env
	Home, Program string
	// KeyVariables names the variables that hold the keys of the owner's endpoints.
	KeyVariables func() []string
	Changed      *wake.Signal
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.InstallService, d.install)
	serve.Do(r, api.RemoveService, d.remove)
	r.Advice.AddAt(30, "start at login", d.offer)
}

// serviceFor returns the service as the caller's environment would have it.
func (d Deps) serviceFor(req *serve.Request) service.Service {
	env := caller.Environment(req, d.Env)
	if env.Get("TEAMROOM_HOME") != "" {
		// The caller's may be relative, and the service does not start in their folder.
		env = env.Without("TEAMROOM_HOME").With("TEAMROOM_HOME=" + d.Home)
	} else {
		env = env.Without("TEAMROOM_HOME")
	}
	return service.Service{System: runtime.GOOS, Env: env}
}

func (d Deps) install(req *serve.Request, _ api.None) error {
	atLogin := d.serviceFor(req)
	program, err := service.LastingProgram(atLogin.Env, d.Program)
	if err != nil {
		return err
	}
	if err := atLogin.Install(program); err != nil {
		return err
	}
	d.Changed.Fire()

	req.Hintf("From your next login on, the daemon starts by itself, by %s.", atLogin.Path())
	if keys := d.keysIn(atLogin.Env); len(keys) > 0 {
		req.Hintf("No key is written there, so that daemon lacks %s.", strings.Join(keys, ", "))
	}
	if !atLogin.Possible() {
		req.Hint("But systemctl is not on your PATH, so this system may have nothing that reads it.")
	}
	return nil
}

// keysIn names the variables of an environment that hold keys which teamroom would use.
func (d Deps) keysIn(env proc.Env) []string {
	patterns := append(d.KeyVariables(), "ANTHROPIC_*", "OPENAI_*", "GEMINI_API_KEY", "KLIPY_API_KEY")
	var names []string
	for _, variable := range env.Only(patterns...) {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return names
}

func (d Deps) remove(req *serve.Request, _ api.None) error {
	atLogin := d.serviceFor(req)
	if !atLogin.Installed() {
		req.Hint("It was not installed.")
		return nil
	}
	if err := atLogin.Remove(); err != nil {
		return err
	}
	req.Hint("The daemon no longer starts when you log in. Any command still starts it.")
	return nil
}

// offer advises to install the service, if that could be done for the caller and has not been.
func (d Deps) offer(req *serve.Request) serve.Adviser {
	atLogin := d.serviceFor(req)
	_, err := service.LastingProgram(atLogin.Env, d.Program)
	possible := err == nil && atLogin.Possible() && !req.Served
	return func(api.Overview) ([]room.Card, error) {
		if !possible || atLogin.Installed() {
			return nil, nil
		}
		return []room.Card{{
			ID:      "service",
			Advice:  true,
			Title:   "Start teamroom when you log in?",
			Note:    "Your messages then arrive, and your agents answer, before you have opened it.",
			Actions: []room.Action{api.InstallService.Action(api.None{}).Labelled("Start it at login")},
		}}, nil
	}
}
