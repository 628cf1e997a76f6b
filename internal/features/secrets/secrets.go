// Package secrets keeps keys and passwords out of what a command would publish.
//
// A person is asked before a text that looks like a key is sent. An agent's yes is not its owner's, so the secrets in
// an agent's request are masked instead.
package secrets

import (
	"encoding/json"
	"errors"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
)

// Deps is what the feature uses.
type Deps struct {
	// MachineSecrets returns what is masked for an agent that was started by hand. A turn has its own.
	MachineSecrets func() text.Secrets
	// HoldsKey reports whether a text has what looks like a key.
	HoldsKey func(string) bool
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	// After the other guards, so that nobody is asked about a request that would be refused anyway.
	r.Guards.AddAt(100, "secrets", d.guard)
}

// unescapeJSON undoes the escapes that would hide where a key begins or ends.
var unescapeJSON = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", `\"`, `"`, `\u003c`, " ", `\u003e`, " ", `\u0026`, " ")

func (d Deps) guard(req *serve.Request, spec api.Spec) error {
	mayPublish := !spec.TakesKeys && (!spec.Hidden || spec.Tool != "")
	if !mayPublish {
		return nil
	}
	if !spec.Reads && caller.Agent(req) != "" {
		if err := d.maskInput(req); err != nil {
			return err
		}
	}
	if d.HoldsKey(unescapeJSON.Replace(string(req.Input))) {
		return req.Confirm("That looks like it holds a key. It would be stored, and everyone in that conversation could read it. " +
			"An endpoint's key goes in with `teamroom endpoint key`. Send it anyway?")
	}
	return nil
}

var jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)

// maskInput masks the secrets in every text of a request.
func (d Deps) maskInput(req *serve.Request) error {
	secrets := d.MachineSecrets()
	if turn := caller.Turn(req); turn != nil {
		secrets = turn.Secrets()
	}
	var failure error
	req.Input = jsonString.ReplaceAllFunc(req.Input, func(quoted []byte) []byte {
		var words string
		readErr := json.Unmarshal(quoted, &words)
		masked, writeErr := json.Marshal(secrets.Mask(words))
		failure = errors.Join(failure, readErr, writeErr)
		return masked
	})
	return failure
}
