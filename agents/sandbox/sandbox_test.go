package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
)

// owner is a fresh home, with a worktree in it.
type owner struct {
	t          *testing.T
	home, tree string
	env        proc.Env
}

func newOwner(t *testing.T) owner {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	o := owner{t, home, home + "/tree", proc.Env{"HOME=" + home, "PATH=/usr/bin:/bin"}}
	o.write("tree/.git", "gitdir: elsewhere")
	return o
}

func (o owner) write(name, content string) string {
	o.t.Helper()
	path := filepath.Join(o.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		o.t.Fatal(err)
	}
	return path
}

func (o owner) policy() sandbox.Policy {
	o.t.Helper()
	policy, err := sandbox.Toolchains(o.env, o.home+"/cache", []string{o.home + "/project"})
	if err != nil {
		o.t.Fatal(err)
	}
	policy.Write = append(policy.Write, o.tree)
	policy.ReadOnly = []string{o.tree + "/.git"}
	return policy
}

func (o owner) open(gate sandbox.Gate) *sandbox.Box {
	o.t.Helper()
	if err := sandbox.Check(o.t.Context(), o.env); err != nil {
		if os.Getenv("CI") != "" {
			o.t.Fatal(err)
		}
		o.t.Skipf("no sandbox can start here: %v", err)
	}
	box, err := sandbox.Open(o.env, o.policy(), gate)
	if err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() { _ = box.Close() })
	return box
}

// run returns all that a script prints in a box, whether or not it fails.
func (o owner) run(box *sandbox.Box, script string) string {
	words := append(box.Prefix(), "/bin/sh", "-c", script)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = o.tree
	output, _ := cmd.CombinedOutput()
	return strings.TrimSpace(string(output))
}

func TestToolchainsUnderTheHomeWorkAndShowNoSecret(t *testing.T) {
	o := newOwner(t)
	// Each program prints a file of its installation, as a real one loads its libraries.
	install := func(prefix, program string) string {
		o.write(prefix+"/lib/version", program+"-of-the-owner ")
		return filepath.Dir(o.write(prefix+"/bin/"+program, "#!/bin/sh\ncat "+o.home+"/"+prefix+"/lib/version\n"))
	}
	shim := func(name, target string) string {
		return filepath.Dir(o.write(name, "#!/bin/sh\nexec "+target+"\n"))
	}
	path := []string{
		install("sdk/go1.26", "go"), install(".nvm/versions/node/v22", "node"),
		shim(".pyenv/shims/python", install(".pyenv/versions/3.13", "python")+"/python"),
		shim(".cargo/bin/rustc", install(".rustup/toolchains/stable", "rustc")+"/rustc"),
		shim(".local/share/mise/shims/ruby", install(".local/share/mise/installs/ruby/3", "ruby")+"/ruby"),
		filepath.Dir(o.write(".local/bin/uv", "")), filepath.Dir(o.write("project/bin/secret", "CANARY")), o.home, "/usr/bin", "/bin",
	}
	if err := os.Symlink(install(".local/share/uv/python/cpython-3.14", "python3")+"/python3", o.home+"/.local/bin/python3"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{".cargo/credentials.toml", ".local/share/keys", ".local/lib/keys", ".nvm/.npmrc", ".nvm/versions/node/v22/etc/npmrc", ".local/bin/.env", ".pgpass"} {
		o.write(name, "CANARY")
	}
	o.write(".config/mise/config.toml", "[tools]\nruby = '3'\n[env]\nTOKEN = 'CANARY'\n")
	o.env = o.env.With("PATH="+strings.Join(path, ":"), "TOKEN=CANARY")
	box := o.open(sandbox.Gate{})

	const want = "go-of-the-owner node-of-the-owner python-of-the-owner rustc-of-the-owner ruby-of-the-owner python3-of-the-owner"
	if got := o.run(box, "go; node; python; rustc; ruby; python3"); got != want {
		t.Errorf("the toolchains printed %q", got)
	}
	if got := o.run(box, `grep -rsl CANARY ~; env | grep CANARY; grep -c ruby "$MISE_GLOBAL_CONFIG_FILE"`); got != "1" {
		t.Errorf("a search for secrets printed %q", got)
	}
	o.run(box, "echo x >.git; echo x >~/sdk/go1.26/lib/version; echo made >made")
	if got := o.run(box, "cat .git; go; cat made"); got != "gitdir: elsewherego-of-the-owner made" {
		t.Errorf("after some writes it has %q", got)
	}
	blocked := box.ExplainOutput(o.run(box, "cat ~/.pgpass ~/not-there made; cat ~/.pgpass"))
	if len(blocked) != 1 || blocked[0] != "The sandbox hid `~/.pgpass` from the agent. It may hold keys, so its owner should not lend it." {
		t.Errorf("it is said to have been kept from %q", blocked)
	}
}

func TestALinkInPlaceOfAProtectedPathShowsNothing(t *testing.T) {
	o := newOwner(t)
	o.write("keys/id", "CANARY")
	box := o.open(sandbox.Gate{})
	box.Policy.ReadOnly = append(box.Policy.ReadOnly, o.write("tree/lib/.git", "gitdir: elsewhere"))
	if got := o.run(box, "mv lib old && mkdir lib && ln -s ~/keys lib/.git && echo replaced"); got != "replaced" {
		t.Fatalf("it printed %q", got)
	}
	if got := o.run(box, "cat ~/keys/id lib/.git/id"); strings.Contains(got, "CANARY") {
		t.Errorf("the next command read %q", got)
	}
}

func TestAHostIsAskedForOnce(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("it needs curl")
	}
	var reached, asked atomic.Int32
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		fmt.Fprint(w, "page ")
	})
	plain, secure := httptest.NewServer(page), httptest.NewTLSServer(page)
	defer plain.Close()
	defer secure.Close()
	fetch := fmt.Sprintf("curl -s --noproxy '*' %s; curl -sk --noproxy '' %[1]s %s", plain.URL, secure.URL)

	o := newOwner(t)
	// Loopback is no public host.
	if got := o.run(o.open(sandbox.Gate{Public: true}), fetch); !strings.Contains(got, "the sandbox blocked 127.0.0.1") || reached.Load() > 0 {
		t.Errorf("with nobody to ask it printed %q", got)
	}
	allow := func(context.Context, string) error {
		asked.Add(1)
		return nil
	}
	if got := o.run(o.open(sandbox.Gate{Ask: allow}), fetch); got != "page page" || asked.Load() != 1 {
		t.Errorf("after %d questions it printed %q", asked.Load(), got)
	}
}

// The suite mostly runs as root, for whom bubblewrap needs no user namespace.
func TestAUserWhoIsNotRootHasTheSameSandbox(t *testing.T) {
	const nobody = 65534
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("the other tests already run as such a user")
	}
	folder, err := os.MkdirTemp("", "nobody") //nolint:usetesting // the test's own folder is closed to other users
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(folder)
	self, err := os.ReadFile("/proc/self/exe")
	if err := errors.Join(err, os.WriteFile(folder+"/test", self, 0o755)); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(folder, nobody, nobody); err != nil {
		t.Skipf("there is no other user in this namespace: %v", err)
	}
	cmd := exec.Command(folder+"/test", "-test.v", "-test.run=Toolchains|AHostIs")
	cmd.Dir, cmd.Env = folder, []string{"PATH=/usr/bin:/bin", "TMPDIR=" + folder, "CI=" + os.Getenv("CI")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, output)
	}
	t.Logf("%s", output)
}

func TestTheSeatbeltProfileFollowsThePolicy(t *testing.T) {
	o := newOwner(t)
	notes := filepath.Dir(o.write(`my "notes"/key`, ""))
	policy := sandbox.Policy{Read: []string{notes}, Write: []string{o.tree}, ReadOnly: []string{o.tree + "/.git"}, Hidden: []string{notes + "/key"}}
	profile := strings.ReplaceAll(sandbox.Seatbelt(policy, "127.0.0.1:4000"), o.home, "~")
	rest := profile
	for _, rule := range []string{
		"(deny default)", `(allow network-outbound (remote ip "localhost:4000"))`,
		`(allow file-read* (subpath "~/my \"notes\""))`, `(deny file-read-data file-write* (subpath "~/my \"notes\"/key"))`,
		`(allow file-read* file-write* (subpath "~/tree"))`, `(deny file-write* (subpath "~/tree/.git"))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("the profile lacks %s, or has it too early:\n%s", rule, profile)
		}
	}
}

func TestAHiddenPathStaysHiddenInAnyLetterCase(t *testing.T) {
	o := newOwner(t)
	key := o.write("tools/etc/npmrc", "")
	shown := o.write("tools/etc/lent/file", "")
	tools := o.home + "/tools"
	rules := sandbox.Policy{Read: []string{tools, filepath.Dir(shown)}, Hidden: []string{o.home, filepath.Dir(key)}}.Rules()
	for path, want := range map[string]sandbox.Access{
		tools + "/bin/node": sandbox.Readable, shown: sandbox.Readable, key: sandbox.None, tools + "/ETC/npmrc": sandbox.None,
	} {
		if got := sandbox.RuleForTyped(rules, path).Access; got != want {
			t.Errorf("%s has the access %d, want %d", path, got, want)
		}
	}
}
