package choice

import (
	"cmp"
	"slices"

	"teamroom/agents/choice"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// subject is what differs between choosing a model and choosing an effort.
type subject struct {
	name string
	// choice returns the choice of a name, and current the name in a choice.
	choice  func(name string) choice.Choice
	current func(choice.Choice) string
	// offered lists what there is besides the default, while a model is chosen. With anyModel it is what any model has.
	offered func(offer choice.Offer, model string) []choice.Model
	action  func(api.UseModelInput) room.Action
}

// anyModel stands for a model that is not known yet, as when a flag is completed.
const anyModel = "*"

var models = subject{
	name:    "model",
	choice:  func(name string) choice.Choice { return choice.Choice{Model: name} },
	current: func(c choice.Choice) string { return c.Model },
	offered: func(offer choice.Offer, _ string) []choice.Model { return offer.Models },
	action:  api.UseModel.Action,
}

var efforts = subject{
	name:    "effort",
	choice:  func(name string) choice.Choice { return choice.Choice{Effort: name} },
	current: func(c choice.Choice) string { return c.Effort },
	offered: offeredEfforts,
	action:  func(in api.UseModelInput) room.Action { return api.UseEffort.Action(api.UseEffortInput(in)) },
}

func offeredEfforts(offer choice.Offer, model string) []choice.Model {
	levels := offer.Efforts(model)
	if model == anyModel {
		for _, each := range offer.Models {
			levels = slices.Concat(levels, each.Efforts)
		}
	}
	var all []choice.Model
	for _, level := range levels {
		all = append(all, choice.Model{Name: level})
	}
	return all
}

// options lists what you may choose for an agent in a conversation, the default first.
func (d Deps) options(tx *store.Tx, where talk.Where, agent room.Mention, subject subject) ([]api.Choosable, error) {
	present, err := d.Choices.Present(tx, where, agent)
	if err != nil {
		return nil, err
	}
	offer := d.Choices.Offer(tx, agent)
	offered := subject.offered(offer, present.Model)
	if len(offered) == 0 || offered[0].Name != choice.Default {
		offered = slices.Insert(offered, 0, choice.Model{Name: choice.Default})
	}
	current := cmp.Or(subject.current(present), choice.Default)
	var all []api.Choosable
	for _, each := range offered {
		all = append(all, api.Choosable{Agent: offer.Agent, Name: each.Name, Description: each.Description, Current: each.Name == current})
	}
	if len(all) == 1 {
		all[0].Description = whyOnlyDefault(offer)
	}
	return all, nil
}

func whyOnlyDefault(offer choice.Offer) string {
	switch offer.Source {
	case choice.Lent:
		return offer.Owner + " lends no other"
	case choice.Unlisted:
		return "Its list is not known here yet"
	case choice.Outdated:
		return "Its machine runs an older teamroom"
	default:
		return "It lists no other"
	}
}

// sheet returns the sheet that lists a subject's options for the open conversation.
func (d Deps) sheet(subject subject) serve.SheetPart {
	return func(sheet *serve.Sheet) error {
		if sheet.IsFirst {
			d.Choices.Catalog.Prepare(sheet.Request.Context, "")
		}
		return d.Store.View(func(tx *store.Tx) error { return d.fillSheet(sheet, tx, subject) })
	}
}

// fillSheet lists the options of the conversation's agents, or only of the sheet's own agent if that is not the first of them.
func (d Deps) fillSheet(sheet *serve.Sheet, tx *store.Tx, subject subject) error {
	where, err := d.Places.Where(sheet.Request, tx, api.Where{})
	if err != nil {
		return err
	}
	sheet.Title = text.Capital(subject.name) + " for this thread"
	if where.Thread.IsZero() {
		sheet.Title = text.Capital(subject.name) + " for your next thread"
	}
	candidates := choice.Candidates(tx, where)
	named := slices.DeleteFunc(roster.List(tx), func(agent room.Mention) bool { return roster.NameOf(tx.Rules(), agent) != sheet.Of })
	if len(named) > 0 && slices.Index(candidates, named[0]) != 0 {
		candidates = named
	}
	for _, agent := range candidates {
		options, err := d.options(tx, where, agent, subject)
		if err != nil {
			return err
		}
		addOptions(sheet, subject, options)
	}
	return nil
}

// addOptions adds one agent's options to a sheet, under its name.
func addOptions(sheet *serve.Sheet, subject subject, options []api.Choosable) {
	sheet.Heading(options[0].Agent)
	for _, option := range options {
		sheet.Rows = append(sheet.Rows, api.SheetRow{
			Label: option.Name, Value: text.When(option.Current, "current"), Text: option.Description,
			Do: subject.action(api.UseModelInput{Name: option.Name, Agent: option.Agent}),
		})
	}
}

// completer returns what completes a subject: from the agents of the open thread, or else from all that you may ask.
func (d Deps) completer(subject subject) func(*serve.Request, string) ([]string, error) {
	return func(req *serve.Request, _ string) ([]string, error) {
		d.Choices.Catalog.Prepare(req.Context, "")
		names := []string{choice.Default}
		err := d.Store.View(func(tx *store.Tx) error {
			candidates := roster.List(tx)
			if !req.Here.Thread.IsZero() {
				candidates = choice.Candidates(tx, talk.Where(req.Here))
			}
			for _, agent := range candidates {
				for _, each := range subject.offered(d.Choices.Offer(tx, agent), anyModel) {
					if !slices.Contains(names, each.Name) {
						names = append(names, each.Name)
					}
				}
			}
			return nil
		})
		return names, err
	}
}
