package acp

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Gemini returns Gemini CLI's driver, which keeps its files in a folder.
func Gemini(env proc.Env, folder string) Driver {
	return Driver{
		name: "gemini", signIn: "gemini", command: []string{"gemini", "--acp"}, resume: "--resume",
		env: env, folder: folder, program: gemini{env},
	}
}

// gemini is Gemini CLI in its owner's environment.
type gemini struct{ env proc.Env }

// geminiOwnPolicy takes two tools from the owner's own turn. A plan would go to a file outside the
// worktree, which nobody in the thread sees. A subagent is offered, but over ACP it never starts.
// It also spares the owner a card for each to-do list, each question, and each look at a background command.
const geminiOwnPolicy = `[[rule]]
toolName = ['enter_plan_mode', 'invoke_agent']
decision = 'deny'
priority = 900

[[rule]]
toolName = ['write_todos', 'list_background_processes', 'read_background_output']
decision = 'allow'
priority = 900

[[rule]]
toolName = 'mcp_` + driver.ServerName + `_` + driver.QuestionToolName + `'
decision = 'allow'
priority = 900
`

// geminiPlanPolicy takes away the tools that write. It is given as an administrator's, and so comes before the owner's own rules.
const geminiPlanPolicy = `
[[rule]]
toolName = ['write_file', 'replace', 'run_shell_command']
decision = 'deny'
priority = 900
`

// geminiSystemPolicies is where a real administrator's are, on Linux and on macOS. With any of those, it ignores ours.
var geminiSystemPolicies = []string{"/etc/gemini-cli/policies", "/Library/Application Support/GeminiCli/policies"}

// geminiRules returns the policy for the owner's own turn.
func geminiRules(t driver.Turn) (string, error) {
	if !t.Plan {
		return geminiOwnPolicy, nil
	}
	for _, folder := range geminiSystemPolicies {
		policies, err := filepath.Glob(folder + "/*.toml")
		if err != nil {
			return "", err
		}
		if len(policies) > 0 {
			return "", cannotPlan("gemini", "an administrator has set its policies")
		}
	}
	return geminiOwnPolicy + geminiPlanPolicy, nil
}

func (g gemini) own(t driver.Turn, in folders) (launch, error) {
	account, err := g.account()
	if err != nil {
		return launch{}, err
	}
	trusted, err := g.trusts(t.Project)
	if err != nil {
		return launch{}, err
	}
	rules, err := geminiRules(t)
	if err != nil {
		return launch{}, err
	}
	policy := filepath.Join(in.scratch, "teamroom.toml")
	if err := writeFiles(map[string]string{policy: rules}); err != nil {
		return launch{}, err
	}
	// In a folder that it does not trust, it reads neither its own .env nor the project's instructions.
	env := account.variables.With(g.env...)
	if trusted && env.Get("GEMINI_CLI_TRUST_WORKSPACE") == "" {
		env = env.With("GEMINI_CLI_TRUST_WORKSPACE=true")
	}
	return launch{env: env, args: []string{"--admin-policy", policy}}, nil
}

// trusts reports whether the owner has told Gemini CLI to trust a checkout. The rule for the nearest folder holds.
func (g gemini) trusts(checkout string) (bool, error) {
	path := g.env.Get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
	if path == "" {
		path = filepath.Join(g.folder(), "trustedFolders.json")
	}
	var rules map[string]string
	if err := readSettings(path, &rules); err != nil {
		return false, err
	}
	var nearest string
	trusted := false
	for named, rule := range rules {
		folder := filepath.Clean(named)
		if rule == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if !strings.HasPrefix(checkout+"/", folder+"/") || len(folder) < len(nearest) {
			continue
		}
		// Of two rules for one folder, distrust wins.
		trusted = (rule == "TRUST_FOLDER" || rule == "TRUST_PARENT") && (trusted || folder != nearest)
		nearest = folder
	}
	return trusted, nil
}

// In a home of its own it does not trust the worktree, and so takes no settings, hooks or servers from that.
const geminiConfined = `{
	"security": {"folderTrust": {"enabled": true}, "environmentVariableRedaction": {"enabled": true}},
	"advanced": {"ignoreLocalEnv": true},
	"skills": {"enabled": false},
	"hooksConfig": {"enabled": false},
	"general": {"enableAutoUpdate": false},
	"privacy": {"usageStatisticsEnabled": false}
}`

const (
	geminiNothing = "[[rule]]\ntoolName = '*'\ndecision = 'deny'\npriority = 900\n"
	geminiReads   = "[[rule]]\ntoolName = ['read_file', 'list_directory', 'grep_search', 'glob']\ndecision = 'allow'\npriority = 901\n"
	// Over ACP, a rule for one server by name matches none of its calls. A flag starts no other server.
	geminiServer = "[[rule]]\nmcpName = '*'\ntoolName = '*'\ndecision = 'allow'\npriority = 901\n"
)

var geminiTools = map[driver.Kind]string{driver.Review: geminiReads, driver.Lent: geminiServer}

func (g gemini) confined(t driver.Turn, in folders) (launch, error) {
	account, err := g.account()
	if err != nil {
		return launch{}, err
	}
	if t.Key != "" {
		account = account.paidBy(t.Key)
	}
	settings, err := json.Marshal(account.settings)
	if err != nil {
		return launch{}, err
	}
	err = writeFiles(map[string]string{
		in.home + "/.gemini/settings.json":          string(mergeJSON(settings, json.RawMessage(geminiConfined))),
		in.home + "/.gemini/policies/teamroom.toml": geminiNothing + geminiTools[t.Kind],
	})
	if err != nil {
		return launch{}, err
	}
	if t.Key == "" {
		if err := makeLinks(g.loginLinks(in.home)); err != nil {
			return launch{}, err
		}
	}
	env := driver.Plain(g.env).With(account.variables...).With("GEMINI_CLI_HOME="+in.home, "NO_BROWSER=true")
	if t.Kind != driver.Lent {
		return launch{env: env}, nil
	}
	workdir, err := geminiWorkdir(t, in)
	args := []string{"--allowed-mcp-server-names", driver.ServerName}
	return launch{env: env.With("GEMINI_CLI_TRUST_WORKSPACE=true"), args: args, workdir: workdir, hasServer: true}, err
}

// geminiWorkdir returns a folder for a lent turn to run in and to trust, as it starts teamroom's server in no other.
func geminiWorkdir(t driver.Turn, in folders) (string, error) {
	workdir, err := makeWorkdir(t, in)
	if err != nil {
		return "", err
	}
	// A server that is named over ACP has ten minutes for a call.
	type server struct {
		driver.Server
		Timeout int64 `json:"timeout"`
	}
	servers := map[string]server{}
	if t.Self.Program != "" {
		servers[driver.ServerName] = server{t.Self.Server(), toolMilliseconds}
	}
	settings, err := json.Marshal(map[string]map[string]server{"mcpServers": servers})
	if err != nil {
		return "", err
	}
	// Of the .env files in this folder and those above, it reads the nearest.
	return workdir, writeFiles(map[string]string{workdir + "/.gemini/settings.json": string(settings), workdir + "/.gemini/.env": ""})
}
