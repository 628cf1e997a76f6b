// Package service has the commands that make the daemon start at login or at boot, the card that offers that, and
// the check of an always-on machine. The system's files are written by internal/service.
package service

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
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
	r.Checks.AddAt(15, "service", d.check)
}

// UpdateInstalled brings up to date a service that an earlier version installed.
func (d Deps) UpdateInstalled() error {
	return service.Service{System: runtime.GOOS, Env: d.Env, Home: d.Home}.UpdateAgent()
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
	return service.Service{System: runtime.GOOS, Env: env, Home: d.Home}
}

func (d Deps) install(req *serve.Request, in api.ServiceInput) error {
	wanted := d.serviceFor(req)
	// Installing again, as for a new PATH, keeps the kind of service.
	wanted.AlwaysOn = in.AlwaysOn || wanted.InstalledAlwaysOn()
	program, err := service.LastingProgram(wanted.Env, d.Program)
	if err != nil {
		return err
	}
	if wanted.AlwaysOn {
		err = installAlwaysOn(req, wanted, program)
	} else {
		err = installAtLogin(req, wanted, program)
	}
	if err != nil {
		return err
	}
	d.Changed.Fire()
	return d.hintKeys(req, wanted)
}

func installAtLogin(req *serve.Request, atLogin service.Service, program string) error {
	if err := atLogin.Install(program); err != nil {
		return err
	}
	req.Hintf("From your next login on, the daemon starts by itself, by %s.", atLogin.Path())
	if !atLogin.Possible() {
		req.Hint("But systemctl is not on your PATH, so this system may have nothing that reads it.")
	}
	return nil
}

func installAlwaysOn(req *serve.Request, alwaysOn service.Service, program string) error {
	if err := alwaysOn.CheckAlwaysOn(req.Context); err != nil {
		return err
	}
	if err := alwaysOn.Install(program); err != nil {
		return err
	}
	if err := alwaysOn.Load(req.Context); err != nil {
		return err
	}
	req.Hintf("The daemon starts at boot, with nobody logged in, by %s.", alwaysOn.Path())
	if req.InTUI() {
		req.Hint("To hand this one over now, run `teamroom daemon install` in a shell.")
	}
	return nil
}

// hintKeys names the caller's variables that hold keys which teamroom would use, and which the service's daemon lacks.
func (d Deps) hintKeys(req *serve.Request, installed service.Service) error {
	given, err := installed.GivenKeys()
	if err != nil {
		return err
	}
	patterns := append(d.KeyVariables(), "ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_*", "GEMINI_API_KEY", "KLIPY_API_KEY")
	var lacking []string
	for _, variable := range installed.Env.Only(patterns...) {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.Contains(given, name) {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	req.Hintf("No key is written there, so that daemon lacks %s.", strings.Join(lacking, ", "))
	if installed.System == "linux" {
		req.Hintf("It reads lines of NAME=value from %s.", filepath.Join(d.Home, service.KeysFile))
	}
	return nil
}

// check reports whether an always-on machine would stay so.
func (d Deps) check(ctx context.Context, report func(api.Finding)) {
	alwaysOn := service.Service{System: runtime.GOOS, Env: d.Env, Home: d.Home}
	if !alwaysOn.InstalledAlwaysOn() {
		return
	}
	err := service.CheckLinger()
	if err == nil {
		err = alwaysOn.CheckRuns(ctx, os.Getpid())
	}
	if err != nil {
		report(api.Finding{Level: api.Fault, Check: "service", Text: err.Error()})
		return
	}
	report(api.Finding{Level: api.Fine, Check: "service", Text: "systemd runs the daemon, from boot and with nobody logged in"})
}

func (d Deps) remove(req *serve.Request, _ api.None) error {
	atLogin := d.serviceFor(req)
	if !atLogin.Installed() {
		req.Hint("It was not installed.")
		return nil
	}
	when := "when you log in"
	if atLogin.InstalledAlwaysOn() {
		when = "at boot"
	}
	if err := atLogin.Remove(); err != nil {
		return err
	}
	req.Hintf("The daemon no longer starts %s. Any command still starts it.", when)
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
			Actions: []room.Action{api.InstallService.Action(api.ServiceInput{}).Labelled("Start it at login")},
		}}, nil
	}
}
