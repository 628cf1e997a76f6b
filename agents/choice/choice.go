// Package choice decides which model and effort a turn has.
//
// A [Catalog] keeps what this machine's agents list (catalog.go). [Choices.Publish] tells the owner's other machines all of
// that, and the team only what the owner lends (offers.go, lend.go). So any machine has an [Offer] for any agent, by which
// it completes a name and refuses an unknown one before a message is sent.
//
// A request may name a model and an effort, and a thread may have them set (thread.go). As the turn starts, the agent's
// machine collects those wishes and resolves them against its own lists, as it alone decides (turn.go).
package choice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// Default is the name by which one asks for the model or the effort that the agent's owner has set up.
const Default = "default"

// Limits on what a list holds, as it comes from a program or from another machine.
const (
	maxModels      = 200
	maxEfforts     = 12
	maxDescription = 100
	// maxNamed is how many models an error names.
	maxNamed = 20
)

// wellFormed matches a name that is safe in a terminal and as a program's argument.
var wellFormed = lazyregexp.New(`^\w[\w.:/@+\[\]-]{0,159}$`)

// Choice is a model and an effort. Either may be empty.
type Choice struct {
	Model  string `cbor:"1,keyasint,omitempty"`
	Effort string `cbor:"2,keyasint,omitempty"`
}

// IsZero reports whether nothing is chosen.
func (c Choice) IsZero() bool { return c == Choice{} }

// Model is one that may be chosen.
type Model struct {
	Name        string `cbor:"1,keyasint"`
	Description string `cbor:"2,keyasint,omitempty"`
	// Efforts is the levels that may be chosen with it, from the least.
	Efforts []string `cbor:"3,keyasint,omitempty"`
	// ID is the full id that the name stands for, which may be typed in its place.
	ID string `cbor:"4,keyasint,omitempty"`
}

// List is the models that may be chosen for one engine. Unless it is empty, the first is Default.
type List []Model

// newList returns a driver's models and some more as a List. Of a model that is not listed, any effort may be tried.
func newList(listed []driver.Model, more []string) List {
	if len(listed) == 0 && len(more) == 0 {
		return nil
	}
	var allEfforts []string
	for _, model := range listed {
		if len(model.Efforts) > len(allEfforts) {
			allEfforts = model.Efforts
		}
	}
	list := List{{Name: Default, Efforts: allEfforts}}
	for _, model := range listed {
		if model.Name == Default {
			list[0].Description = model.Description
		} else {
			list = append(list, Model{Name: model.Name, ID: model.ID, Description: model.Description, Efforts: model.Efforts})
		}
		if model.Default {
			list[0].Efforts = model.Efforts
			list[0].Description = cmp.Or(list[0].Description, model.Name)
		}
	}
	for _, name := range more {
		if _, known := list.find(name); !known {
			list = append(list, Model{Name: name, Efforts: allEfforts})
		}
	}
	return list.cleaned()
}

// cleaned returns the list within its limits, and without any name that is not well formed.
func (l List) cleaned() List {
	var clean List
	for _, model := range l[:min(len(l), maxModels)] {
		if !wellFormed.MatchString(model.Name) {
			continue
		}
		kept := Model{Name: model.Name, Description: text.Clip(model.Description, maxDescription)}
		if wellFormed.MatchString(model.ID) {
			kept.ID = model.ID
		}
		for _, effort := range model.Efforts[:min(len(model.Efforts), maxEfforts)] {
			if wellFormed.MatchString(effort) {
				kept.Efforts = append(kept.Efforts, effort)
			}
		}
		clean = append(clean, kept)
	}
	return clean
}

// find returns a model by its name or its id, in any case. The id of an endpoint's model is what follows the endpoint's name.
func (l List) find(name string) (Model, bool) {
	index := slices.IndexFunc(l, func(model Model) bool { return strings.EqualFold(model.Name, name) })
	if index < 0 {
		index = slices.IndexFunc(l, func(model Model) bool {
			_, atEndpoint, _ := strings.Cut(model.Name, "/")
			return name != "" && strings.EqualFold(cmp.Or(model.ID, atEndpoint), name)
		})
	}
	if index < 0 {
		return Model{}, false
	}
	return l[index], true
}

// Source says how an Offer came about.
type Source int

// The sources.
const (
	// Own is all that the agent lists, for its owner.
	Own Source = iota
	// Lent is what the owner lends to others.
	Lent
	// Unlisted is for an agent whose list is not known here. Any name goes on to its machine.
	Unlisted
	// Outdated is for an agent whose machine would ignore a choice.
	Outdated
)

// Offer is what one person may choose for one agent.
type Offer struct {
	// Agent is its name in the room, Owner its owner's handle, and Engine the driver that runs it.
	Agent, Owner, Engine string
	Source               Source
	Models               List
}

// Model returns the listed name of a model as it was typed. The error says which there are.
func (o Offer) Model(typed string) (string, error) {
	if strings.EqualFold(typed, Default) {
		return Default, nil
	}
	if model, found := o.Models.find(typed); found {
		return model.Name, nil
	}
	switch {
	case o.Source == Outdated:
		return "", o.errOutdated()
	case o.Source == Unlisted && wellFormed.MatchString(typed):
		return typed, nil
	case o.Source == Unlisted:
		return "", refusef("%.40q is not the name of a model", typed)
	case o.Source == Lent && len(o.Models) <= 1:
		return "", refusef("%s lends only the default model of %s; they can lend others with the setting lent_models", o.Owner, o.Agent)
	case o.Source == Lent:
		return "", refusef("%s lends no model %.40q of %s; choose from %s", o.Owner, typed, o.Agent, o.Models.names())
	case len(o.Models) == 0:
		return "", refusef("%s lists no models, so it has only its default%s", o.Agent, o.adviceToAdd(typed))
	}
	return "", refusef("%s has no model %.40q; choose from %s%s", o.Agent, typed, o.Models.names(), o.adviceToAdd(typed))
}

// adviceToAdd says how to use a model that the agent does not list, if a name looks like a model's full id.
func (o Offer) adviceToAdd(typed string) string {
	if !wellFormed.MatchString(typed) || !strings.ContainsAny(typed, "0123456789") || o.Engine == endpointEngine {
		return ""
	}
	return fmt.Sprintf(". If it takes that id even so, add %s=%s to the setting more_models", o.Engine, typed)
}

// Efforts returns the levels that may be chosen with a model, or with the default one if none is given.
func (o Offer) Efforts(model string) []string {
	found, _ := o.Models.find(cmp.Or(model, Default))
	return found.Efforts
}

// Effort returns the listed name of an effort as it was typed, for a model. The error says which there are.
func (o Offer) Effort(model, typed string) (string, error) {
	if strings.EqualFold(typed, Default) {
		return Default, nil
	}
	efforts := o.Efforts(model)
	if index := indexFold(efforts, typed); index >= 0 {
		return efforts[index], nil
	}
	subject := "the default model of " + o.Agent
	if model != "" && model != Default {
		subject = fmt.Sprintf("the model %s of %s", model, o.Agent)
	}
	levels := strings.Join(slices.Concat([]string{Default}, efforts), ", ")
	switch {
	case o.Source == Outdated:
		return "", o.errOutdated()
	case o.Source == Unlisted && wellFormed.MatchString(typed):
		return strings.ToLower(typed), nil
	case o.Source == Unlisted:
		return "", refusef("%.40q is not the name of an effort", typed)
	case o.Source == Lent && len(efforts) == 0:
		return "", refusef("%s lends only the default effort for %s; they can lend others with the setting lent_models", o.Owner, subject)
	case o.Source == Lent:
		return "", refusef("%s lends no effort %.40q for %s; choose from %s", o.Owner, typed, subject, levels)
	case len(efforts) == 0:
		return "", refusef("%s has no levels of effort", subject)
	}
	return "", refusef("%s has no effort %.40q; choose from %s", subject, typed, levels)
}

func (o Offer) errOutdated() error {
	return refusef("%s runs on an older teamroom, which would ignore a model or an effort; %s can upgrade it", o.Agent, o.Owner)
}

// refusef returns an error that is fit to be told in the room.
func refusef(format string, args ...any) error { return driver.Failure(fmt.Sprintf(format, args...)) }

func indexFold(names []string, typed string) int {
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, typed) })
}

// names lists the first of the models, for an error.
func (l List) names() string {
	var names []string
	for _, model := range l[:min(len(l), maxNamed)] {
		names = append(names, model.Name)
	}
	if len(l) > maxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(l)-maxNamed))
	}
	return strings.Join(names, ", ")
}

// Wishes is all that asks for a turn's model and effort.
type Wishes struct {
	// Request is what the request itself names.
	Request Choice
	// Earlier is what its thread has been set to, and what the requests that it continues have named, the newest first.
	Earlier []Choice
}

// Resolution is what comes of some wishes.
type Resolution struct {
	// Choice has the listed names, and is empty where the owner's default holds.
	Choice
	// PassedOver says of each earlier wish that could not be met why that was.
	PassedOver []string
}

// Resolve gives a turn the newest model that is offered, and the newest effort that goes with that.
// It fails if what the request itself names is not offered.
func (o Offer) Resolve(wishes Wishes) (Resolution, error) {
	var resolution Resolution
	var models, efforts []string
	for _, earlier := range wishes.Earlier {
		models = append(models, earlier.Model)
		efforts = append(efforts, earlier.Effort)
	}
	var err error
	resolution.Model, err = resolution.pick("model", wishes.Request.Model, models, o.Model)
	if err != nil {
		return Resolution{}, err
	}
	checkEffort := func(typed string) (string, error) { return o.Effort(resolution.Model, typed) }
	resolution.Effort, err = resolution.pick("effort", wishes.Request.Effort, efforts, checkEffort)
	return resolution, err
}

// pick returns the requested name, or with none the first of the earlier ones that check takes. Default is returned as "".
func (r *Resolution) pick(what, requested string, earlier []string, check func(string) (string, error)) (string, error) {
	if requested != "" {
		name, err := check(requested)
		return withoutDefault(name), err
	}
	earlier = slices.DeleteFunc(earlier, func(name string) bool { return !wellFormed.MatchString(name) })
	for index, wish := range earlier {
		name, err := check(wish)
		if err == nil {
			return withoutDefault(name), nil
		}
		if index == 0 {
			r.PassedOver = append(r.PassedOver, fmt.Sprintf("This thread's %s, %s, was not used: %v.", what, wish, err))
		}
	}
	return "", nil
}

func withoutDefault(name string) string { return text.When(name != Default, name) }
