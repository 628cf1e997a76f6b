package webhooks

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Places caller.Places
	// Server is the machine's, for all its teams.
	Server *Server
	// CheckTailnet says why this machine is on no tailnet, if it is on none.
	CheckTailnet func(context.Context) error
	// FindBot is the registry's.
	FindBot func(tx *store.Tx, name string) (kind string, found bool)
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.HookMake, d.create)
	serve.One(r, api.HookRotate, d.rotate)
	serve.List(r, api.HookList, d.list)
	serve.Do(r, api.HookRevoke, d.revoke)
	serve.Do(r, api.HookWakes, d.setWakes)

	r.Bots.AddAt(10, "a hook", exists)
	r.Grants.AddAt(10, hooks.Name(), serve.Grant{Name: "webhooks", Review: api.HookList.Name})
	r.AfterRestore.Add("webhooks", func() error {
		if err := d.Server.openIfNeeded(); err != nil {
			return fmt.Errorf("the webhooks do not listen: %w", err)
		}
		return nil
	})
	r.QuickChecks.AddAt(80, "webhooks", serve.Faults("reach", func(context.Context) []error { return []error{d.Server.listen()} }))
}

func find(tx *store.Tx, typed string) (Hook, error) {
	hook, found := hooks.Get(tx, []byte(strings.ToLower(room.Bare(typed))))
	if !found {
		return hook, errors.New("you have no hook of that name; `teamroom hook list` shows them")
	}
	return hook, nil
}

func hookRow(tx *store.Tx, hook Hook) api.Hook {
	return api.Hook{Name: hook.Name, Space: spaces.Name(tx.Rules(), hook.Space, tx.Me().ID), Wakes: hook.Wakes, Made: hook.Made}
}

func (d Deps) list(*serve.Request, api.None) ([]api.Hook, error) {
	return store.Read(d.Store, func(tx *store.Tx) []api.Hook {
		var all []api.Hook
		for _, hook := range hooks.All(tx) {
			all = append(all, hookRow(tx, hook))
		}
		return all
	})
}

func (d Deps) create(req *serve.Request, in api.HookInput) (api.Hook, error) {
	return d.issueAddress(req, func(tx *store.Tx) (Hook, error) {
		space, err := d.Places.Space(req, tx, in.Space)
		if err != nil {
			return Hook{}, err
		}
		name, err := roster.ParseBotName(tx, in.Name)
		if exists(tx, name) {
			return Hook{}, fmt.Errorf("the hook %s is there already; `teamroom hook rotate %[1]s` gives it a new address", name)
		}
		if kind, taken := d.FindBot(tx, name); taken {
			return Hook{}, fmt.Errorf("%s is %s's name; choose another", name, kind)
		}
		return Hook{Name: name, Space: space.ID, Wakes: in.Wakes}, err
	})
}

func (d Deps) rotate(req *serve.Request, in api.NameInput) (api.Hook, error) {
	return d.issueAddress(req, func(tx *store.Tx) (Hook, error) { return find(tx, in.Name) })
}

// issueAddress opens the port, and gives the hook that get returns a new secret.
func (d Deps) issueAddress(req *serve.Request, get func(*store.Tx) (Hook, error)) (api.Hook, error) {
	tailnetErr := d.CheckTailnet(req.Context)
	row, err := d.renew(get)
	if err != nil {
		_ = d.Server.openOrClose() // it closes a port that no hook needs, and the first error is the one to tell
		return api.Hook{}, err
	}
	reach := "On this machine, 127.0.0.1 does as its host."
	if tailnetErr != nil {
		reach = "This machine is on no tailnet, so it works only here."
	}
	speaker := room.Speaker(d.Store.Me().Handle, row.Name)
	req.Hintf("It posts in %s as %s. The address is its secret, and is shown only now. %s", api.Label(row.Space), speaker, reach)
	return row, nil
}

func (d Deps) renew(get func(*store.Tx) (Hook, error)) (row api.Hook, err error) {
	if err := d.Server.open(); err != nil {
		return row, err
	}
	err = d.Store.Update(func(tx *store.Tx) error {
		hook, err := get(tx)
		if err != nil {
			return err
		}
		path := hook.renew(tx.Now())
		hooks.Put(tx, []byte(hook.Name), hook)
		row = hookRow(tx, hook)
		row.URL, row.Local = d.Server.urls(path)
		return nil
	})
	return row, err
}

func (d Deps) revoke(req *serve.Request, in api.NameInput) error {
	err := req.Change(d.Store, func(tx *store.Tx) (string, error) {
		hook, err := find(tx, in.Name)
		if err != nil {
			return "", err
		}
		hooks.Delete(tx, []byte(hook.Name))
		return "Revoked.", nil
	})
	if err != nil {
		return err
	}
	return d.Server.openOrClose()
}

func (d Deps) setWakes(req *serve.Request, in api.WakesInput) error {
	if in.Value != "on" && in.Value != "off" {
		return api.UsageError("give on or off")
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		hook, err := find(tx, in.Name)
		if err != nil {
			return "", err
		}
		hook.Wakes = in.Value == "on"
		hooks.Put(tx, []byte(hook.Name), hook)
		if hook.Wakes {
			return hook.Name + " wakes an agent that it names, in a lent turn.", nil
		}
		return hook.Name + " wakes no agent.", nil
	})
}
