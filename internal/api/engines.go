package api

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
)

// The commands about model endpoints, and the MCP servers that their agents call.
var (
	EndpointAdd = Command[EndpointInput, None]{Spec{
		Name: "endpoint add", TakesKeys: true, Slash: "endpoint add", Help: "Add or change an OpenAI-compatible model server",
		Example: "teamroom endpoint add local http://localhost:11434/v1 --model qwen3",
	}}
	EndpointKey = Command[NameInput, None]{Spec{
		Name: "endpoint key", TakesKeys: true, Slash: "endpoint key", Help: "Save an endpoint's API key in the system keychain",
		Example: "teamroom endpoint key openai", Secret: "Its key",
		Slow: true,
	}}
	EndpointOffers = Command[NameInput, Text]{Spec{
		Name: "endpoint offers", Slash: "endpoint offers", Help: "List the models that an endpoint offers",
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
		Name: "model add", TakesKeys: true, Slash: "model add", Help: "Enable an endpoint's model, or edit its details",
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
		Name: "mcp-server add", AtMachine: true, TakesKeys: true, Slash: "mcp-server add", Help: "Add an MCP server by its command or URL",
		Example: "teamroom mcp-server add notes -- notes-mcp --folder ~/notes",
	}}
	ServerImport = Command[ImportServersInput, Server]{Spec{
		Name: "mcp-server import", AtMachine: true, Slash: "mcp-server import",
		Help:    "Use the MCP servers from Claude Code's or Codex's settings",
		Example: "teamroom mcp-server import claude", Table: true,
	}}
	ServerOn = Command[NameInput, None]{Spec{
		Name: "mcp-server on", Slash: "mcp-server on", Help: "Turn an MCP server on",
		Example: "teamroom mcp-server on notes",
	}}
	ServerOff = Command[NameInput, None]{Spec{
		Name: "mcp-server off", Slash: "mcp-server off", Help: "Turn an MCP server off",
		Example: "teamroom mcp-server off notes",
	}}
	ServerRemove = Command[NameInput, None]{Spec{
		Name: "mcp-server remove", Slash: "mcp-server remove", Help: "Remove an MCP server",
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
	Variable string   `flag:"key-variable" value:"NAME" help:"read the API key from the daemon's environment variable NAME"`
	Models   []string `flag:"model" value:"ID" help:"enable the model with this ID (repeatable)"`
}

// ModelInput is a model, and what is known of it.
type ModelInput struct {
	Name      string `arg:"ENDPOINT/MODEL"`
	GoodAt    string `flag:"good-at" value:"TEXT" help:"TEXT that says what the model is good at"`
	Reasoning string `flag:"reasoning" value:"LEVEL,..." help:"the model's reasoning levels, as LEVEL,..."`
	Price     string `flag:"price" value:"READ,WRITTEN" help:"dollars per million input and output tokens, as READ,WRITTEN"`
	Context   *int   `flag:"context" value:"N" help:"the model's context window is N tokens"`
	Default   bool   `flag:"default" help:"make this the default model"`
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
	Env     []string `flag:"env" value:"NAME=VALUE" help:"set NAME=VALUE for the server; ${VARIABLE} is the daemon's (repeatable)"`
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
