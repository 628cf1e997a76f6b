package acp

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// OpenCode returns its driver, which keeps its files in a folder.
func OpenCode(env proc.Env, folder string) Driver {
	return Driver{
		name: "opencode", signIn: "opencode auth login", command: []string{"opencode", "acp"}, resume: "--session", env: env, homes: folder,
		confine: confineOpenCode, signedIn: func(d Driver) bool {
			// With none of these it would send the project to a free model of its own choice.
			var logins map[string]json.RawMessage
			own, _ := openCodeReaching(d)
			return readSettings(openCodeLogin(d), &logins) == nil && len(logins)+len(d.env.Only(openCodeKeys...))+len(own.Model) > 0
		},
	}
}

var openCodeKeys = []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENCODE_API_KEY"}

func openCodeLogin(d Driver) string {
	return filepath.Join(d.underHome("XDG_DATA_HOME", ".local", "share"), "opencode", "auth.json")
}

// reaching is the part of its settings that says which model to reach, and how.
type reaching struct {
	Model    string          `json:"model,omitempty"`
	Provider json.RawMessage `json:"provider,omitempty"`
}

func openCodeReaching(d Driver) (own reaching, err error) {
	folder := filepath.Join(d.underHome("XDG_CONFIG_HOME", ".config"), "opencode")
	for _, path := range []string{folder + "/config.json", folder + "/opencode.json", folder + "/opencode.jsonc", d.env.Get("OPENCODE_CONFIG")} {
		err = errors.Join(err, readSettings(path, &own))
	}
	if inline := d.env.Get("OPENCODE_CONFIG_CONTENT"); inline != "" {
		err = errors.Join(err, json.Unmarshal([]byte(inline), &own))
	}
	own.Provider = bytes.ReplaceAll(own.Provider, []byte("{file:~"), []byte("{file:"+d.env.Get("HOME")))
	return own, err
}

// Its reads follow links out of the tree, so each is asked for, and the driver judges it.
const openCodeReads = `,"read":"ask","grep":"ask","glob":"ask"`

var (
	openCodeTools = map[driver.Kind]string{driver.Review: openCodeReads, driver.Lent: openCodeReads + `,"bash":"ask","edit":"ask","teamroom_*":"allow"`}
	namedVariable = regexp.MustCompile(`\{env:(\w+)\}`)
)

// gate is its shell. OpenCode asks only for a line in which it finds a program,
// so `>file` would run unasked.
const gate = `#!/bin/sh
case $(pwd -P) in
%s) cd tree || exit ;;
%s) ;;
*) echo "give no workdir, as its owner is not shown that; use cd" >&2; exit 126 ;;
esac
for allowed in %s/*.allowed; do
	[ -e "$allowed" ] && [ "$(command -p cat "$allowed")" = "$2." ] && exec /usr/bin/env -i %s -c "$2"
done
echo "teamroom runs only what its owner was asked for; begin the line with a program" >&2
exit 126
`

func confineOpenCode(d Driver, t driver.Turn, home string) (c cell, err error) {
	own, err := openCodeReaching(d)
	if err != nil {
		return c, err
	}
	if c.gate, err = os.MkdirTemp(home, "turn"); err != nil {
		return c, err
	}
	// It runs the plugins of its folder and those above, up to a repository's root,
	// whatever it is told. So it sits in an empty repository.
	c.seat = filepath.Join(home, fmt.Sprintf("%.8x", sha256.Sum256([]byte(t.Dir))))
	err = errors.Join(put(c.seat+"/.git/HEAD", "ref: refs/heads/main\n"), os.MkdirAll(c.seat+"/.git/objects", 0o700), os.MkdirAll(c.seat+"/.git/refs", 0o700), link(t.Dir, c.seat+"/tree"))
	bash, _ := d.env.Find("bash")
	shell, _ := json.Marshal(filepath.Join(c.gate, "sh"))
	model, unsound := json.Marshal(own)
	err = errors.Join(err, unsound, put(home+"/.config/opencode/opencode.json", string(model)),
		put(c.gate+"/sh", fmt.Sprintf(gate, shellquote.Join(c.seat), shellquote.Join(t.Dir), shellquote.Join(c.gate), shellquote.Join(driver.Plain(d.env).With(t.Env...).With(cmp.Or(bash, "/bin/sh"))...))),
		link(openCodeLogin(d), home+"/.local/share/opencode/auth.json"),
		link(filepath.Join(d.underHome("XDG_STATE_HOME", ".local", "state"), "opencode", "model.json"), home+"/.local/state/opencode/model.json"))
	keys := append([]string{"OPENCODE_DISABLE_*"}, openCodeKeys...)
	for _, named := range namedVariable.FindAllSubmatch(own.Provider, -1) {
		keys = append(keys, string(named[1]))
	}
	c.env = driver.Plain(d.env).Without("HOME", "XDG_CONFIG_HOME").With(d.env.Only(keys...)...).With("HOME="+home,
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_PURE=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
		`OPENCODE_CONFIG_CONTENT={"lsp":false,"formatter":false,"snapshot":false,"share":"disabled","agent":{"title":{"disable":true}},"shell":`+string(shell)+
			`,"permission":{"*":"deny"`+openCodeTools[t.Kind]+`}}`)
	return c, err
}
