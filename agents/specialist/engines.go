package specialist

import (
	"context"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/roster"
)

// Engines is all that the owner's specialists can run on: their agents, and their endpoints' models.
type Engines struct {
	Drivers *roster.Drivers
	// Endpoints returns the driver for the owner's endpoints as they are now.
	Endpoints func() endpoint.Driver
}

// productWords turns "claude code" and "gemini cli" into the names of their drivers.
var productWords = strings.NewReplacer(" code", "", " cli", "")

// Find returns the driver that a soul names. With no name that is any model, or else one of the owner's agents.
// Experience is how models have failed the specialist before.
func (e Engines) Find(name, experience string) (driver.Driver, error) {
	name = strings.ToLower(name)
	endpoints := e.Endpoints()
	endpoints.Experience = experience
	meansAnyModel := name == endpoint.Name || name == "auto" || name == "" && len(endpoints.Enabled.All()) > 0
	if meansAnyModel {
		return endpoints, endpoints.Check(context.Background())
	}
	if model, found := endpoints.Enabled.Find(name); found && !e.Drivers.Has(name) {
		endpoints.Only = model.Name
		return endpoints, nil
	}
	return e.Drivers.Engine(productWords.Replace(name))
}
