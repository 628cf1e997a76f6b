package driver

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// Self is how an agent reaches teamroom: by its MCP server and its hooks.
type Self struct {
	Program string
	// Env is what they need that an agent may not pass on, as NAME=value.
	Env []string
}

// Server is an MCP server, as the CLIs' settings have one.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// ServerName is teamroom's among an agent's MCP servers.
const ServerName = "teamroom"

// ToolTime is how many seconds one of its tools may take, as some wait for the owner.
const ToolTime = 3700

// Server returns teamroom's.
func (s Self) Server() Server {
	server := Server{Command: s.Program, Args: []string{"mcp"}, Env: map[string]string{}}
	for _, v := range s.Env {
		name, value, _ := strings.Cut(v, "=")
		server.Env[name] = value
	}
	return server
}

// Hooks is some that run together, as both Claude Code's and Codex's settings have them.
// Its fields are in the order of their names, which Codex's hash of them needs.
type Hooks struct {
	Hooks   []Hook `json:"hooks"`
	Matcher string `json:"matcher,omitempty"`
}

// Hook is a command.
type Hook struct {
	Async   bool   `json:"async"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	Type    string `json:"type"`
}

// The subcommands that hooks run.
const (
	PreEdit      = "pre-edit"
	SessionEvent = "session-event"
)

// Hook runs a subcommand for the tools that match. It takes its shell's place, so that its parent is the agent.
func (s Self) Hook(subcommand, matcher string) Hooks {
	line := "exec " + shellquote.Join(s.Program, subcommand)
	for _, v := range s.Env {
		name, value, _ := strings.Cut(v, "=")
		line = name + "=" + shellquote.Join(value) + " " + line
	}
	return Hooks{[]Hook{{Command: line, Timeout: 3, Type: "command"}}, matcher}
}
