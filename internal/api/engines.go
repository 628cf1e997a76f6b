package api

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
)

// The commands about model endpoints, and the MCP servers that their agents call.
var (
	EndpointAdd = Command[EndpointInput, None]{Spec{
		Name: "endpoint add", TakesKeys: true, Slash: "endpoint add", Help: "Add an OpenAI-compatible server, or change one",
		Example: "teamroom endpoint add local http://localhost:11434/v1 --model qwen3",
	}}
	EndpointKey = Command[NameInput, None]{Spec{
		Name: "endpoint key", TakesKeys: true, Slash: "endpoint key", Help: "Put an endpoint's key in the system's keychain, from a masked prompt or standard input",
		Example: "teamroom endpoint key openai", Secret: "Its key",
		Slow: true,
	}}
	EndpointOffers = Command[NameInput, Text]{Spec{
		Name: "endpoint offers", Slash: "endpoint offers", Help: "Ask an endpoint which models it has",
		Example: "teamroom endpoint offers local",
		Slow:    true,
	}}
	EndpointRemove = Command[NameInput, None]{Spec{
		Name: "endpoint remove", Slash: "endpoint remove", Help: "Remove an endpoint, its models and its key",
		Example: "teamroom endpoint remove local",
		Slow:    true,
	}}
	Models = Command[None, Model]{Spec{
		Name: "models", Slash: "models", Help: "List the models that you have enabled, the default first",
		Example: "teamroom models", Table: true,
		Repeatable: true,
	}}
	ModelAdd = Command[ModelInput, None]{Spec{
		Name: "model add", TakesKeys: true, Slash: "model add", Help: "Enable a model, or change your notes on one",
		Example: "teamroom model add openai/gpt-5.5 --good-at 'hard code' --reasoning low,high --price 1.25,10 --default",
	}}
	ModelRemove = Command[NameInput, None]{Spec{
		Name: "model remove", Slash: "model remove", Help: "Disable a model",
		Example: "teamroom model remove openai/gpt-5.5",
	}}
	Servers = Command[None, Server]{Spec{
		Name: "mcp-server list", Slash: "mcp-server list", Help: "List the MCP servers that your endpoints' agents may call",
		Example: "teamroom mcp-server list", Table: true,
		Repeatable: true,
	}}
	ServerAdd = Command[ServerInput, None]{Spec{
		Name: "mcp-server add", AtMachine: true, TakesKeys: true, Slash: "mcp-server add", Help: "Add one, by its command or its address",
		Example: "teamroom mcp-server add notes -- notes-mcp --folder ~/notes",
	}}
	ServerImport = Command[ImportServersInput, Server]{Spec{
		Name: "mcp-server import", AtMachine: true, Slash: "mcp-server import", Help: "Add those of Claude Code or Codex, which stay in their settings",
		Example: "teamroom mcp-server import claude", Table: true,
	}}
	ServerOn = Command[NameInput, None]{Spec{
		Name: "mcp-server on", Slash: "mcp-server on", Help: "Turn one on",
		Example: "teamroom mcp-server on notes",
	}}
	ServerOff = Command[NameInput, None]{Spec{
		Name: "mcp-server off", Slash: "mcp-server off", Help: "Turn one off",
		Example: "teamroom mcp-server off notes",
	}}
	ServerRemove = Command[NameInput, None]{Spec{
		Name: "mcp-server remove", Slash: "mcp-server remove", Help: "Remove one",
		Example: "teamroom mcp-server remove notes",
	}}
)

// NameInput names something of this machine's.
type NameInput struct {
	Name string `arg:"NAME"`
}

// EndpointInput is an endpoint.
type EndpointInput struct {
	NameInput
	URL      string   `arg:"URL"`
	Variable string   `flag:"key-variable" value:"NAME" help:"take its key from the daemon's variable NAME"`
	Models   []string `flag:"model" value:"ID" help:"enable the model ID; may be given again"`
}

// ModelInput is a model, and what is known of it.
type ModelInput struct {
	Name      string `arg:"ENDPOINT/MODEL"`
	GoodAt    string `flag:"good-at" value:"TEXT" help:"the TEXT of what it is good at"`
	Reasoning string `flag:"reasoning" value:"LEVEL,..." help:"its reasoning levels, as LEVEL,..."`
	Price     string `flag:"price" value:"READ,WRITTEN" help:"the dollars for a million tokens, as READ,WRITTEN"`
	Context   *int   `flag:"context" value:"N" help:"it reads at most N tokens"`
	Default   bool   `flag:"default" help:"make it the default"`
}

// Model is one that is enabled.
type Model struct {
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Default   bool      `json:"default"`
	GoodAt    string    `json:"good_at"`
	Reasoning []string  `json:"reasoning"`
	Price     []float64 `json:"price"`
}

func (m Model) String() string {
	var price string
	if len(m.Price) == 2 {
		price = fmt.Sprintf("$%g, $%g", m.Price[0], m.Price[1])
	}
	return columns(m.Name, text.When(m.Default, "default"), m.GoodAt, strings.Join(m.Reasoning, ","), price)
}

// ServerInput is an MCP server.
type ServerInput struct {
	NameInput
	Command []string `arg:"COMMAND...|URL"`
	Env     []string `flag:"env" value:"NAME=VALUE" help:"give it NAME=VALUE, where ${VARIABLE} is the daemon's; may be given again"`
}

// ImportServersInput is whose to import.
type ImportServersInput struct {
	From string `arg:"claude|codex" of:"claude|codex"`
}

// Server is an MCP server.
type Server struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	Runs string `json:"runs"`
}

func (s Server) String() string {
	return columns(s.Name, map[bool]string{true: "on", false: "off"}[s.On], s.Runs)
}
