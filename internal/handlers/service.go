package handlers

import (
	"runtime"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/service"
)

func (s *Server) serviceCommands() {
	do(s, api.InstallService, func(c *call, _ api.None) error {
		program, err := c.lastingProgram()
		if err == nil {
			err = c.service().Install(program)
		}
		if err != nil {
			return err
		}
		c.teams.Changed.Fire()
		c.hint("From your next login on, the daemon starts by itself, by %s.", c.service().Path())
		var names []string
		for _, v := range c.environment().Only(append(c.teams.Models.Get().Variables(), "ANTHROPIC_*", "OPENAI_*", "GEMINI_API_KEY", "KLIPY_API_KEY")...) {
			name, _, _ := strings.Cut(v, "=")
			names = append(names, name)
		}
		if names != nil {
			c.hint("No key is written there, so that daemon lacks %s.", strings.Join(names, ", "))
		}
		if !c.service().Possible() {
			c.hint("But systemctl is not on your PATH, so this system may have nothing that reads it.")
		}
		return nil
	})
	do(s, api.RemoveService, func(c *call, _ api.None) error {
		if !c.service().Installed() {
			return c.told(nil, "It was not installed.")
		}
		return c.told(c.service().Remove(), "The daemon no longer starts when you log in. Any command still starts it.")
	})
}

func (c *call) service() service.Service {
	env := c.environment().Without("TEAMROOM_HOME")
	if c.environment().Get("TEAMROOM_HOME") != "" {
		env = env.With("TEAMROOM_HOME=" + c.teams.Home)
	}
	return service.Service{System: runtime.GOOS, Env: env}
}
