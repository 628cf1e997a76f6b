package story

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
	labnet "teamroom/internal/lab/tailnet"
)

// Hosted is a machine with a real tailscaled. Its commands start its daemon.
type Hosted struct {
	*Machine
	Host *labnet.Host
}

// OnHosts returns machines that each have a network namespace and a tailscaled.
func OnHosts(t testing.TB, mode labnet.Mode, names ...string) []Hosted {
	t.Helper()
	machines := make([]Hosted, len(names))
	for i, host := range labnet.Hosts(t, pinned.Path(t, "tailscaled"), mode, names...) {
		m := Alone(t, names[i])
		m.within, m.Env = host.Do, m.Env.Without("TS_SOCKET").With("TS_SOCKET="+host.Socket)
		machines[i] = Hosted{m, host}
	}
	return machines
}

// shellTools are all that an agent's shell is given, so that it can find no
// other agent on the system's own PATH.
var shellTools = []string{"bash", "sh", "cat", "env", "head", "ls", "mkdir", "rm", "sleep", "touch", "bwrap", "socat"}

// InstallClaude gives the machine the pinned Claude Code, signed in with a
// made-up key to a scripted model on its own loopback.
func (m *Machine) InstallClaude() *model.Model {
	m.t.Helper()
	scripted := m.installAgent("claude")
	m.Env = m.Env.With("ANTHROPIC_API_KEY=sk-made-up", "ANTHROPIC_BASE_URL="+scripted.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return scripted
}

// InstallCodex is InstallClaude for Codex. Its model is one that calls tools plainly, and not from a script.
func (m *Machine) InstallCodex() *model.Model {
	m.t.Helper()
	scripted := m.installAgent("codex")
	m.Write(".codex/auth.json", `{"OPENAI_API_KEY":"sk-made-up"}`)
	m.Write(".codex/config.toml", "model = 'gpt-5.5'\nmodel_provider = 'scripted'\n[model_providers.scripted]\nname = 'scripted'\n"+
		"wire_api = 'responses'\nrequires_openai_auth = true\nbase_url = '"+scripted.URL+"/v1'\n")
	return scripted
}

// InstallOpenCode is InstallClaude for OpenCode.
func (m *Machine) InstallOpenCode() *model.Model {
	m.t.Helper()
	scripted := m.installAgent("opencode")
	m.Install("rg")
	m.Write(".teamroom/self/config.yaml", "agents: [opencode]\n")
	m.Write(".config/opencode/opencode.jsonc", `{"model":"scripted/m", // as people write it
		"agent":{"title":{"disable":true}}, "provider":{"scripted":{"npm":"@ai-sdk/openai-compatible",
		"options":{"baseURL":"`+scripted.URL+`/v1","apiKey":"{env:SCRIPTED_KEY}"},"models":{"m":{"modalities":{"input":["text","image"],"output":["text"]}}}}},}`)
	m.Env = m.Env.With("SCRIPTED_KEY=sk-made-up", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	return scripted
}

// InstallGemini is InstallClaude for Gemini CLI.
func (m *Machine) InstallGemini() *model.Model {
	m.t.Helper()
	scripted := m.installAgent("gemini")
	m.Install("node")
	m.Write(".teamroom/self/config.yaml", "agents: [gemini]\n")
	m.Write(".gemini/settings.json", `{"model":{"name":"gemini-2.5-pro"},"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`)
	m.Env = m.Env.With("GEMINI_API_KEY=sk-made-up", "GOOGLE_GEMINI_BASE_URL="+scripted.URL)
	return scripted
}

func (m *Machine) installAgent(name string) *model.Model {
	m.t.Helper()
	bin := m.t.TempDir()
	err := os.Symlink(pinned.Path(m.t, name), filepath.Join(bin, name))
	for _, name := range shellTools {
		path, lookErr := exec.LookPath(name)
		err = errors.Join(err, lookErr, os.Symlink(path, filepath.Join(bin, name)))
	}
	if err != nil {
		m.t.Fatal(err)
	}
	m.Env = m.Env.Without("PATH").With("PATH="+m.Env.Get("PATH")+":"+bin, "SHELL="+filepath.Join(bin, "bash"))
	return m.ServeModel()
}

// Install puts one of the system's programs on the machine's PATH, and returns its path.
func (m *Machine) Install(name string) string {
	m.t.Helper()
	bin := m.t.TempDir()
	path, err := exec.LookPath(name)
	if err = errors.Join(err, os.Symlink(path, filepath.Join(bin, filepath.Base(name)))); err != nil {
		m.t.Fatal(err)
	}
	m.Env = m.Env.Without("PATH").With("PATH=" + m.Env.Get("PATH") + ":" + bin)
	return path
}

// SmallDisk returns a folder on a file system of its own, of a size.
func SmallDisk(t testing.TB, size int) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", size)); err != nil {
		t.Fatalf("cannot mount a file system (%v); run the e2e tests as .ci/run does", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}
