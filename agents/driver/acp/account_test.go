package acp

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// homeWith returns the environment of an owner who has some files, by their paths in the home.
func homeWith(t *testing.T, files map[string]string) proc.Env {
	t.Helper()
	home := t.TempDir()
	for name, content := range files {
		if err := writeFiles(map[string]string{home + "/" + name: content}); err != nil {
			t.Fatal(err)
		}
	}
	return proc.Env{"HOME=" + home}
}

func TestOpenCodesModelIsTheOwners(t *testing.T) {
	const config, picks = ".config/opencode/opencode.json", ".local/state/opencode/model.json"
	const picked = `{"recent":[{"providerID":"a","modelID":"picked"}]}`
	for name, c := range map[string]struct {
		files      map[string]string
		model      string
		freeModels bool
	}{
		"none":                {map[string]string{".local/share/opencode/auth.json": `{"a":{}}`}, "", false},
		"the last pick":       {map[string]string{picks: picked}, "a/picked", false},
		"the setting":         {map[string]string{picks: picked, config: `{"model":"a/set"}`}, "a/set", false},
		"the default agent's": {map[string]string{config: `{"model":"a/set","agent":{"build":{"model":"a/build"}}}`}, "a/build", false},
		"the project's":       {map[string]string{config: `{"model":"a/set"}`, "tree/opencode.jsonc": `{"model":"a/project",}`}, "a/project", false},
		"one of OpenCode's":   {map[string]string{config: `{"model":"opencode/free"}`}, "opencode/free", true},
		"a login to OpenCode": {map[string]string{".local/share/opencode/auth.json": `{"opencode":{}}`}, "", true},
	} {
		env := homeWith(t, c.files)
		got, err := openCode{env}.account(env.Get("HOME") + "/tree")
		if err != nil || got.Model != c.model || slices.Contains(got.Disabled, openCodeZen) == c.freeModels {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestALentOpenCodeKeepsItsCloudAndNothingElse(t *testing.T) {
	cloud := []string{"AWS_PROFILE=work", "GOOGLE_VERTEX_PROJECT=p", "GROQ_API_KEY=k", "ANTHROPIC_BASE_URL=http://gateway.invalid", "NAMED=n"}
	env := homeWith(t, map[string]string{".config/opencode/opencode.json": `{"provider":{"a":{"options":{"apiKey":"{env:NAMED}"}}}}`})
	env = env.With(cloud...).With("DATABASE_URL=d", "OPENCODE_PERMISSION={}")
	how, _, err := OpenCode(env, t.TempDir()).prepare(driver.Turn{Kind: driver.Lent, Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range cloud {
		if !slices.Contains(how.env, variable) {
			t.Errorf("it lacks %s", variable)
		}
	}
	if extra := how.env.Only("DATABASE_URL", "OPENCODE_PERMISSION"); len(extra) > 0 {
		t.Errorf("it has %s", extra)
	}
	if target, err := os.Readlink(how.env.Get("HOME") + "/.aws"); target != env.Get("HOME")+"/.aws" {
		t.Errorf("its .aws leads to %q: %v", target, err)
	}
}

func TestBrokenSettingsAreNamedToTheOwner(t *testing.T) {
	env := homeWith(t, map[string]string{".config/opencode/opencode.json": "{", ".gemini/settings.json": "{"})
	for _, d := range []Driver{OpenCode(env, t.TempDir()), Gemini(env, t.TempDir())} {
		_, _, err := d.prepare(driver.Turn{Kind: driver.AnswersOnly})
		wantFailure(t, err, "settings for the agent cannot be read")
		if !strings.Contains(fmt.Sprint(err), env.Get("HOME")) {
			t.Errorf("%v names no file", err)
		}
	}
}

func TestGeminiReadsTheOwnersDotenv(t *testing.T) {
	env := homeWith(t, map[string]string{".env": "# keys\r\nexport GEMINI_API_KEY=file # old\r\nGOOGLE_CLOUD_PROJECT='p#1'\nDATABASE_URL=d\nGEMINI_MODEL=file"})
	g := gemini{env.With("GEMINI_MODEL=daemon")}
	account, err := g.account()
	got := account.variables
	if err != nil || !g.signedIn() || got.Get("GEMINI_API_KEY") != "file" || got.Get("GOOGLE_CLOUD_PROJECT") != "p#1" || got.Get("GEMINI_MODEL") != "daemon" || got.Get("DATABASE_URL") != "" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestGeminiTrustsByTheNearestRule(t *testing.T) {
	env := homeWith(t, map[string]string{".gemini/trustedFolders.json": `{"/a":"TRUST_FOLDER","/a/no":"DO_NOT_TRUST","/b/c":"TRUST_PARENT"}`})
	for checkout, want := range map[string]bool{"/a": true, "/a/x": true, "/a/no/x": false, "/ab": false, "/b/d": true, "": false} {
		if got, err := (gemini{env}).trusts(checkout); got != want || err != nil {
			t.Errorf("%q: got %v, %v", checkout, got, err)
		}
	}
}
