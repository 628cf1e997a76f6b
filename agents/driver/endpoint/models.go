package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/zalando/go-keyring"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// Models is models.yaml.
type Models struct {
	// Default is a model, as ENDPOINT/MODEL. Unset, it is the first.
	Default   string              `yaml:"default,omitempty"`
	Endpoints map[string]Endpoint `yaml:"endpoints,omitempty"`
}

// Endpoint is a server that speaks one of OpenAI's APIs.
type Endpoint struct {
	URL string `yaml:"url"`
	// Key says where its key is, if it needs one: InKeychain, or $VARIABLE.
	Key    string           `yaml:"key,omitempty"`
	Models map[string]Notes `yaml:"models,omitempty"`
}

// InKeychain is the Key of one that the system keeps.
const InKeychain = "keychain"

// Notes is what its owner knows of a model.
type Notes struct {
	GoodAt    string   `yaml:"good_at,omitempty" json:"good_at"`
	Reasoning []string `yaml:"reasoning,flow,omitempty" json:"reasoning"`
	// Price is in dollars for a million tokens: those read, and those written.
	Price []float64 `yaml:"price,flow,omitempty" json:"price"`
	// Context is the most tokens that it reads.
	Context int `yaml:"context,omitempty" json:"context,omitempty"`
}

// Model is one that is enabled.
type Model struct {
	Name     string `json:"name"`
	ID       string `json:"-"`
	Endpoint `json:"-"`
	Notes
}

// address tells a model from every other, whatever its endpoint is named.
func (m Model) address() string { return m.URL + " " + m.ID }

var variable = lazyregexp.New(`^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})$`)

func (e Endpoint) variable() string { return variable.ReplaceAllString(e.Key, "$1$2") }

func validateURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return errors.New("its url must begin with http:// or https://")
	} else if u.User != nil || u.RawQuery != "" || text.LooksLikeKey(address) {
		return errors.New("its url may hold no password, key or query")
	}
	return nil
}

// Validate implements settings.Content.
func (m Models) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(m.Endpoints)) {
		e := m.Endpoints[name]
		_, err := room.ParseName(name)
		if e.Key != "" && e.Key != InKeychain && (!variable.MatchString(e.Key) || text.LooksLikeKey(e.variable())) {
			err = errors.New("no key goes in this file; its key is keychain, or $VARIABLE")
		}
		for id, notes := range e.Models {
			if n := len(notes.Price); n != 0 && (n != 2 || slices.Min(notes.Price) < 0) || notes.Context < 0 {
				err = fmt.Errorf("the price of %s is two numbers, the dollars for a million tokens read and written, and its context a number of tokens", id)
			}
		}
		if text.LooksLikeKey(fmt.Sprint(e.Models)) {
			err = errors.New("no key goes in this file")
		}
		if err = cmp.Or(err, validateURL(e.URL)); err != nil {
			return fmt.Errorf("the endpoint %.40s: %w", name, err)
		}
	}
	if _, found := m.Find(m.Default); !found && m.Default != "" {
		return fmt.Errorf("the default, %.60s, is not among the models", m.Default)
	}
	return nil
}

func (m Models) listed() (all []Model) {
	for _, name := range slices.Sorted(maps.Keys(m.Endpoints)) {
		for _, id := range slices.Sorted(maps.Keys(m.Endpoints[name].Models)) {
			all = append(all, Model{name + "/" + id, id, m.Endpoints[name], m.Endpoints[name].Models[id]})
		}
	}
	return all
}

// All lists the models, the default first.
func (m Models) All() []Model {
	first, found := m.Find(m.Default)
	if !found {
		return m.listed()
	}
	return slices.Insert(slices.DeleteFunc(m.listed(), func(other Model) bool { return other.Name == first.Name }), 0, first)
}

// Find returns a model by its whole name, or by its id at the endpoint.
func (m Models) Find(name string) (Model, bool) {
	all := m.listed()
	i := slices.IndexFunc(all, func(one Model) bool { return strings.EqualFold(one.Name, name) })
	if i < 0 {
		i = slices.IndexFunc(all, func(one Model) bool { return strings.EqualFold(one.ID, name) })
	}
	if i < 0 {
		return Model{}, false
	}
	return all[i], true
}

// Put adds an endpoint, or changes one. Its models stay, and its key if the address does.
func (m *Models) Put(name string, e Endpoint) {
	was := m.Endpoints[name]
	e.URL = strings.TrimSuffix(strings.TrimRight(e.URL, "/"), "/chat/completions")
	if was.URL == e.URL {
		e.Key = cmp.Or(e.Key, was.Key)
	}
	models := map[string]Notes{}
	maps.Copy(models, e.Models)
	maps.Copy(models, was.Models)
	if e.Models = models; m.Endpoints == nil {
		m.Endpoints = map[string]Endpoint{}
	}
	if m.Endpoints[name] = e; m.Default == "" && len(m.All()) > 0 {
		m.Default = m.All()[0].Name
	}
}

// Variables names those that hold keys.
func (m Models) Variables() (names []string) {
	for _, e := range m.Endpoints {
		if variable.MatchString(e.Key) {
			names = append(names, e.variable())
		}
	}
	return names
}

// service is teamroom's name in the keychain. A key is kept under its endpoint's address, so it is sent to no other.
const service = "teamroom"

// keychain waits for the system's, which may in turn wait for its password.
func keychain(ctx context.Context, ask func() (string, error)) (string, error) {
	var key string
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = ask()
		done <- err
	}()
	select {
	case err := <-done:
		return key, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// Keep puts its key in the keychain.
func (e Endpoint) Keep(ctx context.Context, key string) error {
	if _, err := keychain(ctx, func() (string, error) { return "", keyring.Set(service, e.URL, key) }); err != nil {
		return fmt.Errorf("the system keychain could not store the key (%w); "+
			"put the key in a variable, and name that with `teamroom endpoint add --key-variable`", err)
	}
	return nil
}

// Forget takes its key out of the keychain.
func (e Endpoint) Forget(ctx context.Context) error {
	_, err := keychain(ctx, func() (string, error) { return "", keyring.Delete(service, e.URL) })
	return err
}

// Secret returns its key, or nothing if it needs none.
func (e Endpoint) Secret(ctx context.Context, env proc.Env) (key string, err error) {
	switch e.Key {
	case "":
	case InKeychain:
		if key, err = keychain(ctx, func() (string, error) { return keyring.Get(service, e.URL) }); err != nil {
			err = fmt.Errorf("the keychain gave no key (%w); unlock it, or run `teamroom endpoint key`", err)
		}
	default:
		if key = strings.TrimSpace(env.Get(e.variable())); key == "" {
			err = fmt.Errorf("the daemon has no variable %s; set it, then run `teamroom daemon stop`", e.variable())
		}
	}
	return key, err
}
