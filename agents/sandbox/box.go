package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"teamroom/internal/base/proc"
)

// Unavailable says why no sandbox can start on this machine, and what to do about it.
type Unavailable string

func (u Unavailable) Error() string { return string(u) }

// Box runs commands under a policy, until it is closed.
type Box struct {
	// Policy is the one that it was opened with, plus Temp.
	Policy Policy
	// Temp is its private temporary folder.
	Temp string

	// folder holds Temp and the proxy's socket.
	folder    string
	listener  net.Listener
	stopProxy func()
	// bwrap and socat are those programs' paths, on Linux.
	bwrap, socat string

	mu sync.Mutex
	// reported is the paths that have been explained, and advised the other sentences that have been given.
	reported, advised []string
}

// Open returns a box whose commands connect through a gate. It finds its own programs in the owner's environment.
func Open(owner proc.Env, policy Policy, gate Gate) (*Box, error) {
	b := &Box{}
	if err := b.findPrograms(owner); err != nil {
		return nil, err
	}
	// The path of a socket must be short, so this is not in teamroom's own folder.
	folder, err := os.MkdirTemp("", "teamroom-")
	if err != nil {
		return nil, err
	}
	b.folder = folder
	if err := b.start(owner, policy, gate); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return b, nil
}

func (b *Box) findPrograms(owner proc.Env) error {
	if runtime.GOOS == "darwin" {
		return nil
	}
	var missing []string
	var found bool
	if b.bwrap, found = owner.Find("bwrap"); !found {
		missing = append(missing, "bubblewrap")
	}
	if b.socat, found = owner.Find("socat"); !found {
		missing = append(missing, "socat")
	}
	if len(missing) > 0 {
		return Unavailable(fmt.Sprintf("install %s, as with `sudo apt install %s`", strings.Join(missing, " and "), strings.Join(missing, " ")))
	}
	return nil
}

func (b *Box) start(owner proc.Env, policy Policy, gate Gate) error {
	folder, err := filepath.EvalSymlinks(b.folder)
	if err != nil {
		return err
	}
	b.folder, b.Temp = folder, filepath.Join(folder, "tmp")
	if err := os.Mkdir(b.Temp, 0o700); err != nil {
		return err
	}
	if runtime.GOOS == "darwin" {
		b.listener, err = net.Listen("tcp", "127.0.0.1:0")
	} else {
		b.listener, err = net.Listen("unix", filepath.Join(folder, "proxy"))
	}
	if err != nil {
		return err
	}
	b.stopProxy = serveProxy(b.listener, owner, gate)
	b.Policy = policy
	b.Policy.Write = append(slices.Clone(policy.Write), b.Temp)
	b.Policy.Env = policy.Env.With("TMPDIR=" + b.Temp)
	b.Policy.PublicHosts = gate.Public
	if runtime.GOOS == "darwin" && !policy.Localhost && !gate.Public {
		b.Policy.Env = WithMacOSCertificates(b.Policy.Env)
	}
	return nil
}

// Close ends its connections, and deletes its temporary folder.
func (b *Box) Close() error {
	b.stopProxy()
	return os.RemoveAll(b.folder)
}

// Prefix returns the words that run the program after them in the box, with only the policy's variables.
// It starts in the folder that it is run in. It may also read some further paths.
func (b *Box) Prefix(alsoRead ...string) []string {
	policy := b.Policy
	policy.Read = slices.Concat(policy.Read, alsoRead)
	if runtime.GOOS == "darwin" {
		address := b.listener.Addr().String()
		return slices.Concat(withOnly(policy.Env, address), []string{"/usr/bin/sandbox-exec", "-p", Seatbelt(policy, address)})
	}
	return slices.Concat(withOnly(policy.Env, relayAddress), b.bubblewrap(policy))
}

// OnlyLocalhostDirect has a command use its proxy for every host but its own.
var OnlyLocalhostDirect = proc.Env{"NO_PROXY=localhost,127.0.0.1,::1", "no_proxy=localhost,127.0.0.1,::1"}

// withOnly returns the words that run a program with just some variables, and a proxy.
func withOnly(env proc.Env, proxy string) []string {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = env.With(name + "=http://" + proxy)
	}
	return slices.Concat([]string{"/usr/bin/env", "-i"}, env.With(OnlyLocalhostDirect...))
}

// Check runs a command in a box. It returns Unavailable if this machine cannot.
func Check(ctx context.Context, owner proc.Env) error {
	b, err := Open(owner, Policy{}, Gate{})
	if err != nil {
		return err
	}
	defer b.Close()
	words := append(b.Prefix(), "/bin/sh", "-c", "exit 0")
	cmd := proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = b.Temp, proc.Env{}
	output, err := cmd.CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	said := strings.Join(strings.Fields(string(output)), " ")
	if nestedSandbox.MatchString(said) {
		return Unavailable("the daemon was started within another sandbox; run `teamroom daemon stop`, and start it from a plain terminal")
	}
	if runtime.GOOS == "darwin" {
		return Unavailable("sandbox-exec fails (" + said + ")")
	}
	return Unavailable("bubblewrap fails (" + said + "); allow it user namespaces: on Ubuntu with the AppArmor profile bwrap-userns-restrict, " +
		"elsewhere with the sysctl user.max_user_namespaces")
}
