package models

import (
	"context"
	"maps"
	"slices"
	"strings"

	"teamroom/agents/driver/endpoint"
	"teamroom/internal/api"
	"teamroom/internal/serve"
)

func (d Deps) registerEndpoints(r *serve.Registry) {
	serve.Do(r, api.EndpointAdd, d.addEndpoint)
	serve.Do(r, api.EndpointKey, d.keepKey)
	serve.List(r, api.EndpointOffers, d.listOffers)
	serve.Do(r, api.EndpointRemove, d.removeEndpoint)
	r.Checks.AddAt(40, "endpoints", d.checkEndpoints)
}

func (d Deps) addEndpoint(req *serve.Request, in api.EndpointInput) error {
	added := endpoint.Endpoint{URL: in.URL, Models: map[string]endpoint.Notes{}}
	for _, id := range in.Models {
		added.Models[id] = endpoint.Notes{}
	}
	hint := "Added. If it needs a key, give that with `teamroom endpoint key " + in.Name + "`."
	if in.Variable != "" {
		variable := strings.TrimPrefix(in.Variable, "$")
		added.Key = "$" + variable
		hint = "Added."
		if d.Env.Get(variable) == "" {
			hint += " The daemon does not have that variable yet: set it, then run `teamroom daemon stop`."
		}
	}
	if len(in.Models) == 0 && len(d.Models.Get().Endpoints[in.Name].Models) == 0 {
		hint += " `teamroom endpoint offers " + in.Name + "` lists its models, and `teamroom model add` enables one."
	}
	return d.editModels(req, hint, func(models *endpoint.Models) error {
		models.Put(in.Name, added)
		return nil
	})
}

func (d Deps) keepKey(req *serve.Request, in api.NameInput) error {
	found, err := d.Models.Get().Endpoint(in.Name)
	if err != nil {
		return err
	}
	key, err := endpoint.ParseKey(req.Secret)
	if err != nil {
		return err
	}
	if err := found.Keep(req.Context, key); err != nil {
		return err
	}
	return d.editModels(req, "The key is in the system's keychain.", func(models *endpoint.Models) error {
		models.Put(in.Name, endpoint.Endpoint{URL: found.URL, Key: endpoint.InKeychain})
		return nil
	})
}

func (d Deps) listOffers(req *serve.Request, in api.NameInput) ([]api.Text, error) {
	found, err := d.Models.Get().Endpoint(in.Name)
	if err != nil {
		return nil, err
	}
	key, err := found.Secret(req.Context, d.Env)
	if err != nil {
		return nil, err
	}
	ids, err := found.Offered(req.Context, key)
	if err != nil {
		return nil, err
	}
	var rows []api.Text
	for _, id := range ids {
		rows = append(rows, api.Text{Text: in.Name + "/" + id})
	}
	return rows, nil
}

func (d Deps) removeEndpoint(req *serve.Request, in api.NameInput) error {
	return d.editModels(req, "Removed.", func(models *endpoint.Models) error {
		removed, err := models.Endpoint(in.Name)
		if err != nil {
			return err
		}
		delete(models.Endpoints, in.Name)
		// The keychain has a key under its address, which another endpoint may share.
		if removed.Key != endpoint.InKeychain || models.HasAddress(removed.URL) {
			return nil
		}
		if removed.Forget(req.Context) != nil {
			req.Hint("Its key could not be taken out of the keychain, where it is under teamroom.")
		}
		return nil
	})
}

func (d Deps) checkEndpoints(ctx context.Context, report func(api.Finding)) {
	endpoints := d.Models.Get().Endpoints
	for _, name := range slices.Sorted(maps.Keys(endpoints)) {
		finding := d.checkEndpoint(ctx, endpoints[name])
		finding.Check = "the endpoint " + name
		report(finding)
	}
}

func (d Deps) checkEndpoint(ctx context.Context, checked endpoint.Endpoint) api.Finding {
	key, err := checked.Secret(ctx, d.Env)
	if err != nil {
		return api.Finding{Level: api.Fault, Text: err.Error()}
	}
	if _, err := checked.Offered(ctx, key); err != nil {
		return api.Finding{Level: api.Warning, Text: err.Error()}
	}
	return api.Finding{Level: api.Fine, Text: "it answers"}
}
