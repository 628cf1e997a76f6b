package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
)

const (
	catalogRequest = "catalog"
	listTime       = 20 * time.Second
)

// threadCommands is those of Claude Code's own commands that make sense in a thread.
// The others change its screen or its settings, leave the conversation, or promise a follow-up.
var threadCommands = []string{"compact", "context", "init", "code-review", "security-review", "simplify", "verify"}

// catalog is Claude Code's answer to the request that begins a session.
type catalog struct {
	Mode   string `json:"current_permission_mode"`
	Models []struct {
		Name        string   `json:"value"`
		Resolved    string   `json:"resolvedModel"`
		Description string   `json:"description"`
		Efforts     []string `json:"supportedEffortLevels"`
	} `json:"models"`
	Commands []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Summary     string `json:"menuDescription"`
		BuiltIn     bool   `json:"builtin"`
	} `json:"commands"`
}

// resolve returns the id of the model that a name stands for.
func (c catalog) resolve(name string) string {
	for _, model := range c.Models {
		if model.Name == name && model.Resolved != "" {
			return model.Resolved
		}
	}
	return name
}

// Models implements driver.Lister.
func (d Driver) Models(ctx context.Context) ([]driver.Model, error) {
	listed, owners, err := d.list(ctx, "")
	if err != nil {
		return nil, err
	}
	var models []driver.Model
	for _, model := range listed.Models {
		models = append(models, driver.Model{Name: model.Name, ID: model.Resolved, Description: model.Description, Efforts: model.Efforts})
	}
	models = withoutDefaultRow(models, listed)
	usual := slices.IndexFunc(models, func(model driver.Model) bool { return listed.resolve(model.Name) == owners.Applied.Model })
	if usual >= 0 {
		models[usual].Default = true
	} else if owners.Applied.Model != "" {
		models = slices.Insert(models, 0, driver.Model{Name: owners.Applied.Model, Default: true})
	}
	return models, nil
}

// withoutDefaultRow drops the row "default", which is Claude Code's choice and need not be the owner's.
// If no other row has its model, it stays under that model's id.
func withoutDefaultRow(models []driver.Model, listed catalog) []driver.Model {
	row := slices.IndexFunc(models, func(model driver.Model) bool { return model.Name == defaultModel })
	if row < 0 {
		return models
	}
	id := listed.resolve(defaultModel)
	if slices.ContainsFunc(models, func(model driver.Model) bool { return model.Name != defaultModel && listed.resolve(model.Name) == id }) {
		return slices.Delete(models, row, row+1)
	}
	models[row].Name = id
	return models
}

// Commands implements driver.Lister.
func (d Driver) Commands(ctx context.Context, folder string) ([]driver.Command, error) {
	listed, _, err := d.list(ctx, folder)
	if err != nil {
		return nil, err
	}
	var commands []driver.Command
	for _, command := range listed.Commands {
		if !command.BuiltIn || slices.Contains(threadCommands, command.Name) {
			commands = append(commands, driver.Command{Name: command.Name, Description: cmp.Or(command.Summary, command.Description)})
		}
	}
	return commands, nil
}

// list starts Claude Code in a folder, which may be "", with no prompt, hooks or servers, and asks what it offers.
func (d Driver) list(ctx context.Context, folder string) (catalog, ownSettings, error) {
	output, err := d.askOnce(ctx, folder,
		control(catalogRequest, request{Subtype: "initialize"}),
		control(settingsRequest, request{Subtype: "get_settings"}),
	)
	if err != nil {
		return catalog{}, ownSettings{}, err
	}
	answers := map[string]controlResponse{}
	for raw := range bytes.Lines(output) {
		answer := decode(raw).Response
		answers[answer.RequestID] = answer
	}
	if answers[catalogRequest].Subtype != "success" {
		return catalog{}, ownSettings{}, driver.DetailedFailure{Cause: "Claude Code did not say what it offers", Details: string(output)}
	}
	return answers[catalogRequest].Body.catalog, answers[settingsRequest].Body.ownSettings, nil
}

// askOnce returns all that Claude Code prints for some control requests.
func (d Driver) askOnce(ctx context.Context, folder string, requests ...sent) ([]byte, error) {
	program, found := d.locate()
	if !found {
		return nil, driver.ErrNotInstalled
	}
	var input bytes.Buffer
	for _, line := range requests {
		if err := json.NewEncoder(&input).Encode(line); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	quiet := []string{"--strict-mcp-config", "--no-session-persistence", "--settings", listSettings(folder)}
	cmd := exec.CommandContext(ctx, program, slices.Concat(streaming, quiet)...)
	cmd.Dir = cmp.Or(folder, "/")
	cmd.Env = d.ownEnvironment()
	cmd.Stdin = &input
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot ask Claude Code what it offers: %w", err)
	}
	return output, nil
}

// listSettings turns off hooks, and in a project's folder also the helpers for credentials that the project could name.
func listSettings(folder string) string {
	fields := []string{`"disableAllHooks":true`}
	if folder != "" {
		for _, helper := range helperSettings {
			fields = append(fields, fmt.Sprintf(`%q:""`, helper))
		}
	}
	return "{" + strings.Join(fields, ",") + "}"
}
