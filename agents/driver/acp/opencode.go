package acp

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// OpenCode returns its driver, which keeps its files in a folder.
func OpenCode(env proc.Env, folder string) Driver {
	return Driver{
		name: "opencode", signIn: "opencode auth login", command: []string{"opencode", "acp"}, resume: "--session",
		env: env, folder: folder, program: openCode{env},
	}
}

// openCode is OpenCode in its owner's environment.
type openCode struct{ env proc.Env }

// openCodeUnheard is the permissions that take away the tools which would wait for ever:
// OpenCode passes on neither a question nor a subagent's request for permission over ACP.
const openCodeUnheard = `{"task":"deny","question":"deny"}`

// openCodePlanner adds an agent that cannot write, which ACP offers as a mode. An agent's own rules come after all of the owner's.
const (
	openCodePlanMode = "teamroom-plan"
	openCodePlanner  = `{"agent":{"` + openCodePlanMode + `":{"mode":"primary","permission":{"edit":"deny","bash":"deny"}}}}`
)

func (o openCode) own(t driver.Turn, _ folders) (launch, error) {
	account, err := o.account(t.Dir)
	if err != nil {
		return launch{}, err
	}
	permissions, err := o.overlay("OPENCODE_PERMISSION", []byte(openCodeUnheard))
	if err != nil {
		return launch{}, err
	}
	added, err := json.Marshal(openCodeProviders{Disabled: account.Disabled})
	if err != nil {
		return launch{}, err
	}
	if t.Attended {
		// A question is the call of a tool, for which it would wait only a minute.
		added = mergeJSON(added, fmt.Appendf(nil, `{"experimental":{"mcp_timeout":%d}}`, toolMilliseconds))
	}
	if t.Plan {
		added = mergeJSON(added, json.RawMessage(openCodePlanner))
	}
	config, err := o.overlay("OPENCODE_CONFIG_CONTENT", added)
	if err != nil {
		return launch{}, err
	}
	return launch{env: o.env.With(permissions, config), ownersModel: account.Model, planMode: openCodePlanMode}, nil
}

// overlay returns a variable that holds a JSON object: the owner's, with some fields added.
func (o openCode) overlay(variable string, added []byte) (string, error) {
	var owners json.RawMessage
	if err := parseSettings(variable, []byte(o.env.Get(variable)), &owners); err != nil {
		return "", err
	}
	// The order of the fields is kept, as of two rules for a tool the last one holds.
	fields := slices.DeleteFunc([]string{fieldsOf(owners), fieldsOf(added)}, func(list string) bool { return list == "" })
	return variable + "={" + strings.Join(fields, ",") + "}", nil
}

// fieldsOf returns what is between the braces of a JSON object.
func fieldsOf(object []byte) string {
	fields := strings.TrimPrefix(strings.TrimSpace(string(object)), "{")
	return strings.TrimSpace(strings.TrimSuffix(fields, "}"))
}

var openCodeTools = map[driver.Kind]string{
	// Its reads follow links out of the tree, so each is asked for, and the driver judges it.
	driver.Review: `,"read":"ask","grep":"ask","glob":"ask"`,
	driver.Lent:   `,"teamroom_*":"allow"`,
}

const openCodeConfined = `{"lsp":false,"formatter":false,"snapshot":false,"share":"disabled","agent":{"title":{"disable":true}},` +
	`"experimental":{"mcp_timeout":%d},"instructions":[%s],"permission":{"*":"deny"%s}}`

func (o openCode) confined(t driver.Turn, in folders) (launch, error) {
	account, err := o.account("")
	if err != nil {
		return launch{}, err
	}
	if t.Key != "" {
		account, err = account.paidByLentKey()
		if err != nil {
			return launch{}, err
		}
	}
	settings, err := json.Marshal(account)
	if err != nil {
		return launch{}, err
	}
	// It would run the project's plugins, whatever it is told.
	workdir, err := makeWorkdir(t, in)
	if err != nil {
		return launch{}, err
	}
	// As a file of instructions they are in its system prompt, and outlast a compaction.
	instructions := filepath.Join(in.scratch, "instructions.md")
	err = writeFiles(map[string]string{
		in.home + "/.config/opencode/opencode.json": string(settings),
		instructions: t.InstructionSection(),
	})
	if err != nil {
		return launch{}, err
	}
	links, variables := o.loginLinks(in.home), o.providerVariables(settings)
	if t.Key != "" {
		links = map[string]string{}
		variables = o.env.Only(append(variablesIn(settings, envReference), "OPENCODE_MODELS_*", "OPENCODE_DISABLE_*")...).With(lentKeyVariable + "=" + t.Key)
	}
	if t.Kind == driver.Review {
		links[workdir+"/tree"] = t.Dir
	}
	if err := makeLinks(links); err != nil {
		return launch{}, err
	}
	quotedInstructions, err := json.Marshal(instructions)
	if err != nil {
		return launch{}, err
	}
	env := driver.Plain(o.env).With(variables...).Without("HOME", "XDG_CONFIG_HOME").With(
		"HOME="+in.home,
		"OPENCODE_DISABLE_PROJECT_CONFIG=1",
		"OPENCODE_PURE=1",
		"OPENCODE_DISABLE_CLAUDE_CODE=1",
		"OPENCODE_DISABLE_EXTERNAL_SKILLS=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1",
		"OPENCODE_CONFIG_CONTENT="+fmt.Sprintf(openCodeConfined, toolMilliseconds, quotedInstructions, openCodeTools[t.Kind]),
	)
	return launch{env: env, instructed: true, ownersModel: account.Model, workdir: workdir}, nil
}
