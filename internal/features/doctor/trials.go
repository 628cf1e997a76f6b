package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
)

// maxFinding is the most columns of a trial's finding.
const maxFinding = 400

var emailAddress = lazyregexp.New(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}`)

// runTrials runs each trial in turn, and reports its findings in a form that can be published.
func (d Deps) runTrials(req *serve.Request, report func(api.Finding)) {
	redact := newRedactor(d.Secrets(), d.callerEnv(req.Caller), d.Env.Get("HOME"), d.Home)
	for name, trial := range d.Team.Registry.Trials.All() {
		ctx, cancel := context.WithTimeout(req.Context, trial.Limit)
		if trial.Notice != nil {
			req.Hint(trial.Notice(ctx))
		}
		if req.Flush() != nil || req.Context.Err() != nil {
			cancel()
			return
		}
		trial.Run(ctx, req.Caller, func(finding api.Finding) {
			finding.Text = redact.apply(finding.Text)
			report(finding)
		})
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			report(api.Finding{Level: api.Fault, Check: "time", Text: fmt.Sprintf("trying %s took over %s", name, room.Duration(trial.Limit))})
		}
		cancel()
	}
}

// callerEnv is the environment of the terminal that asks. A TUI sends none, and the daemon's stands in.
func (d Deps) callerEnv(caller api.Caller) proc.Env {
	if len(caller.Env) == 0 {
		return d.Env
	}
	return caller.Env
}

// redactor takes keys, email addresses and the owner's folders out of a text.
type redactor struct {
	secrets text.Secrets
	folders []namedFolder
}

type namedFolder struct {
	path *regexp.Regexp
	name string
}

// newRedactor knows the daemon's secrets and those of the caller's environment. state is teamroom's folder.
func newRedactor(secrets text.Secrets, caller proc.Env, home, state string) redactor {
	r := redactor{secrets: secrets}
	for _, variable := range caller {
		r.secrets = r.secrets.Learn(variable)
	}
	// A folder's real path comes first, as on macOS that can end with the path that links to it.
	for _, folder := range []struct{ path, name string }{
		{git.Real(home), "~"}, {home, "~"}, {caller.Get("HOME"), "~"}, {state, "[teamroom's folder]"},
	} {
		path := filepath.Clean(folder.path)
		if filepath.IsAbs(path) && path != "/" {
			r.folders = append(r.folders, namedFolder{regexp.MustCompile(regexp.QuoteMeta(path) + `([^\w-]|$)`), folder.name})
		}
	}
	return r
}

// apply masks before it clips, as half a key would no longer be known.
func (r redactor) apply(words string) string {
	for _, folder := range r.folders {
		words = folder.path.ReplaceAllString(words, folder.name+"${1}")
	}
	words = emailAddress.ReplaceAllString(r.secrets.Mask(words), text.Masked)
	return text.Clip(words, maxFinding)
}
