// Package forge is a GitHub on loopback, for the real gh and git. It has the part of the REST and GraphQL APIs that they and teamroom use.
//
// gh speaks plain HTTP to the host github.localhost. [Forge.Variables] makes the forge the proxy for that and every other host, and it
// passes nothing on. Its repositories are bare ones, served by `git http-backend`.
package forge

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// Host is the forge's name.
	Host = "github.localhost"
	// Login is the account that gh is signed in to.
	Login = "rin"
	token = "made-up-for-the-forge"
)

// Fault is a way in which the API refuses.
type Fault int

// The faults.
const (
	NoFault Fault = iota
	// BadToken is as if the token were revoked.
	BadToken
	// RateLimited lasts for half an hour.
	RateLimited
)

// Forge is the server. A repository is named "owner/name".
type Forge struct {
	t      testing.TB
	root   string
	git    string
	server *httptest.Server

	mu       sync.Mutex
	writable map[string]bool
	pulls    []*Pull
	logs     map[string]string
	fault    Fault
	requests []string
	// serial is the last id or time given out.
	serial int
}

// New starts a forge with no repository.
func New(t testing.TB) *Forge {
	t.Helper()
	f := &Forge{t: t, root: t.TempDir(), git: find(t, "git"), writable: map[string]bool{}, logs: map[string]string{}}
	f.server = httptest.NewServer(f.routes())
	t.Cleanup(f.server.Close)
	return f
}

func find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not installed; .ci/tools installs it", program)
	}
	return path
}

// Variables returns those of an environment whose gh is signed in to the forge, and the folder that is its PATH: git, sh and gh.
func (f *Forge) Variables() (variables []string, programs string) {
	programs = f.t.TempDir()
	for _, name := range []string{"git", "sh", "gh"} {
		if err := os.Symlink(find(f.t, name), filepath.Join(programs, name)); err != nil {
			f.t.Fatal(err)
		}
	}
	return []string{
		"PATH=" + programs, "GH_HOST=" + Host, "GH_TOKEN=" + token, "GH_TELEMETRY=0",
		"http_proxy=" + f.server.URL, "https_proxy=" + f.server.URL,
	}, programs
}

// AddRepository makes a copy of a checkout, and returns its address. writable says whether Login may push there.
func (f *Forge) AddRepository(name, checkout string, writable bool) string {
	f.t.Helper()
	if out, err := f.command("", "clone", "--quiet", "--bare", checkout, name+".git").CombinedOutput(); err != nil {
		f.t.Fatalf("cannot copy %s: %v: %s", checkout, err, out)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writable[name] = writable
	return "http://" + Host + "/" + name + ".git"
}

// Folder returns that of a repository, in which a test may act as another person.
func (f *Forge) Folder(repository string) string { return filepath.Join(f.root, repository+".git") }

func (f *Forge) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(f.git, args...)
	cmd.Dir = filepath.Join(f.root, dir)
	cmd.Env = []string{"HOME=" + f.root, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// tip returns the commit of a branch, or "".
func (f *Forge) tip(repository, branch string) string {
	out, _ := f.command(repository+".git", "rev-parse", "--quiet", "--verify", "refs/heads/"+branch).Output()
	return strings.TrimSpace(string(out))
}

// Refuse has the API fail from now on, or with NoFault work again.
func (f *Forge) Refuse(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault = fault
}

// Requests returns those that the API has had, each as "GET /path".
func (f *Forge) Requests() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// object is one of JSON.
type object = map[string]any

func (f *Forge) routes() http.Handler {
	mux := http.NewServeMux()
	const repository = "api." + Host + "/repos/{owner}/{name}"
	for pattern, answer := range map[string]func(*http.Request) any{
		"POST api." + Host + "/graphql":                  f.graphQL,
		"GET " + repository:                              f.getRepository,
		"GET " + repository + "/pulls":                   f.listPulls,
		"GET " + repository + "/pulls/{number}":          f.withPull(f.getPull),
		"PATCH " + repository + "/pulls/{number}":        f.withPull(f.editPull),
		"GET " + repository + "/pulls/{number}/reviews":  f.withPull(func(r *http.Request, p *Pull) any { return page(r, p.reviews) }),
		"GET " + repository + "/pulls/{number}/comments": f.withPull(func(r *http.Request, p *Pull) any { return page(r, p.comments) }),
	} {
		mux.HandleFunc(pattern, f.api(func(w http.ResponseWriter, r *http.Request) {
			if body := answer(r); body != nil {
				reply(w, http.StatusOK, body)
			} else {
				reply(w, http.StatusNotFound, object{"message": "Not Found"})
			}
		}))
	}
	mux.HandleFunc("GET "+repository+"/actions/jobs/{job}/logs", f.api(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://logs.localhost/"+r.PathValue("job"), http.StatusFound)
	}))
	mux.HandleFunc("GET logs.localhost/{job}", f.getLog)
	mux.HandleFunc(Host+"/{owner}/{name}/", f.serveGit)
	return mux
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

// api checks a request's token and the rate limit, and holds the lock for its handler.
func (f *Forge) api(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.requests = append(f.requests, r.Method+" "+r.URL.Path)
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(30*time.Minute).Unix()))
		w.Header().Set("X-RateLimit-Remaining", "4999")
		const limited = "API rate limit exceeded for user ID 1."
		if f.fault == RateLimited {
			w.Header().Set("X-RateLimit-Remaining", "0")
		}
		switch {
		case f.fault == BadToken || !strings.HasSuffix(r.Header.Get("Authorization"), " "+token):
			reply(w, http.StatusUnauthorized, object{"message": "Bad credentials"})
		case f.fault == RateLimited && r.URL.Path == "/graphql":
			reply(w, http.StatusOK, object{"errors": []object{{"type": "RATE_LIMITED", "message": limited}}})
		case f.fault == RateLimited:
			reply(w, http.StatusForbidden, object{"message": limited})
		default:
			handle(w, r)
		}
	}
}

func repositoryOf(r *http.Request) string {
	return r.PathValue("owner") + "/" + strings.TrimSuffix(r.PathValue("name"), ".git")
}

func (f *Forge) serveGit(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	writable := f.writable[repositoryOf(r)]
	f.mu.Unlock()
	if strings.Contains(r.URL.String(), "git-receive-pack") && !writable {
		http.Error(w, "Permission to "+repositoryOf(r)+".git denied to "+Login+".", http.StatusForbidden)
		return
	}
	backend := cgi.Handler{Path: f.git, Args: []string{"http-backend"}, Env: []string{
		"GIT_PROJECT_ROOT=" + f.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + Login, "HOME=" + f.root, "GIT_CONFIG_NOSYSTEM=1",
	}}
	backend.ServeHTTP(w, r)
}
