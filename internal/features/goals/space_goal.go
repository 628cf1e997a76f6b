package goals

import (
	"teamroom/huddle"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func (d Deps) registerSpaceGoal(r *serve.Registry) {
	serve.Stream(r, api.Goal, d.spaceGoal)
	serve.Do(r, api.KeepGoing, d.keepGoing)
	serve.One(r, api.SpacePlan, d.planRound)
	serve.One(r, api.SpaceAsk, d.askProgress)
	serve.Do(r, api.SpaceMet, d.markMet)
	serve.One(r, api.SpaceShare, d.share)
	serve.Do(r, api.SpaceAdopt, d.adopt)
	r.AddSheet(api.GoalSheet, serve.OnChange, rows.OfSpace(goalSheet))
	r.Menu(api.SpaceSheet).AddAt(80, "goal", rows.OfSpace(addGoalRow))
}

func describe(g rules.Goal) string {
	return g.Text + text.When(g.DoneWhen != "", "\nDone when: "+g.DoneWhen) + text.When(g.Met, "\nIt is met.")
}

// spaceGoal shows, sets or clears a space's goal.
func (d Deps) spaceGoal(req *serve.Request, in api.GoalInput, give func(api.Setting)) error {
	hasText := in.Text != "" || in.DoneWhen != ""
	switch {
	case in.Clear && hasText:
		return api.UsageError("give either a text or --clear")
	case in.Clear:
		return d.clearGoal(req, in.Space)
	case hasText:
		return d.setGoal(req, in)
	}
	space, err := d.Places.ReadSpace(req, d.Store, in.Space)
	if err != nil {
		return err
	}
	give(api.Setting{Value: describe(space.Goal)})
	return nil
}

func (d Deps) clearGoal(req *serve.Request, spaceName string) error {
	return d.Places.ChangeSpace(req, d.Store, spaceName, func(tx *store.Tx, space rules.Space) (string, error) {
		return "Cleared the goal of " + spaces.Label(tx, space.ID) + ".", goal.Set(tx, req.Key, space.ID, rules.Goal{})
	})
}

func (d Deps) setGoal(req *serve.Request, in api.GoalInput) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		next, err := goal.Revise(space.Goal, in.Text, in.DoneWhen)
		if err != nil {
			return "", err
		}
		hint := "Set the goal of " + spaces.Label(tx, space.ID) + "."
		if in.DoneWhen == "" && next.DoneWhen != "" {
			hint += " It is still done when: " + next.DoneWhen
		}
		return hint, goal.Set(tx, req.Key, space.ID, next)
	})
}

func (d Deps) keepGoing(req *serve.Request, in api.GoingInput) error {
	if in.Value != "on" && in.Value != "off" {
		return api.UsageError("give on or off")
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		hint := "Keep going is " + in.Value + " in " + spaces.Label(tx, space.ID) + "."
		return hint, huddle.SetCrew(tx, space.ID, func(crew *huddle.Crew) { crew.KeepGoing = in.Value == "on" })
	})
}

func (d Deps) planRound(req *serve.Request, in api.InSpace) (api.Sent, error) {
	return d.Sender.AskSpace(req, in, func(tx *store.Tx, space room.SpaceID) (room.Event, error) {
		return d.Goals.AskRound(tx, space, huddle.Terms{Round: 1}, room.Request{Plan: req.InTUI()}, req.Key)
	})
}

func (d Deps) askProgress(req *serve.Request, in api.InSpace) (api.Sent, error) {
	return d.Sender.AskSpace(req, in, func(tx *store.Tx, space room.SpaceID) (room.Event, error) {
		return d.Goals.AskProgress(tx, space, req.Key)
	})
}

func (d Deps) markMet(req *serve.Request, in api.InSpace) error {
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		return "The goal of " + spaces.Label(tx, space.ID) + " is met.", goal.MarkMet(tx, space.ID, req.Key)
	})
}

func (d Deps) share(req *serve.Request, in api.InSpace) (api.Text, error) {
	space, err := d.Places.ReadSpace(req, d.Store, in.Space)
	if err != nil {
		return api.Text{}, err
	}
	if space.Goal.Text == "" {
		return api.Text{}, goal.ErrNoGoal
	}
	return api.Text{Text: goal.Code(space.Goal)}, nil
}

func (d Deps) adopt(req *serve.Request, in api.AdoptInput) error {
	adopted, err := goal.Decode(in.Code)
	if err != nil {
		return err
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		if err := goal.Set(tx, req.Key, space.ID, adopted); err != nil {
			return "", err
		}
		replacesOpenGoal := space.Goal.Text != "" && !space.Goal.Met && space.Goal != adopted
		if replacesOpenGoal {
			if err := req.Confirmf("Replace the goal %.80q?", space.Goal.Text); err != nil {
				return "", err
			}
		}
		return "The goal of " + spaces.Label(tx, space.ID) + " is now: " + describe(adopted), nil
	})
}

func addGoalRow(sheet *serve.Sheet, _ *store.Tx, space rules.Space) {
	sheet.Row("Goal", text.When(space.Goal.Met, "met: ")+space.Goal.Text, api.Show(api.GoalSheet, sheet.Of))
}

func goalSheet(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	current := space.Goal
	here := api.InSpace{Space: sheet.Of}
	sheet.Title = "The goal of " + spaces.Label(tx, space.ID)
	sheet.Note = "Every agent that is asked here sees this goal."
	if current.Met {
		sheet.Note = "It is met."
	}

	setText := api.Goal.Action(api.GoalInput{TextSetting: api.TextSetting{InSpace: here, Text: api.Asked}})
	sheet.Setter("Goal", current.Text, api.Prompt{Question: "What should this space achieve?", Given: current.Text}.For(setText))
	if current.Text != "" {
		askTest := api.Prompt{Question: "How will you know that it is met?", Given: current.DoneWhen}
		setTest := api.Goal.Action(api.GoalInput{TextSetting: api.TextSetting{InSpace: here}, DoneWhen: api.Asked})
		sheet.Setter("Done when", current.DoneWhen, askTest.For(setTest))
		sheet.Row("Share", "a code for another team", api.SpaceShare.Action(here))
	}
	if current.Text != "" && !current.Met {
		sheet.Row("Plan it", "", api.SpacePlan.Action(here))
		sheet.Row("Ask the agents", "", api.SpaceAsk.Action(here))
		going, opposite := "off", "on"
		if huddle.CrewOf(tx, space.ID).KeepGoing {
			going, opposite = opposite, going
		}
		sheet.Setter("Keep going", going, api.KeepGoing.Action(api.GoingInput{InSpace: here, Value: opposite}))
		sheet.Setter("Mark met", "", api.SpaceMet.Action(here))
	}
	adopt := api.SpaceAdopt.Action(api.AdoptInput{InSpace: here, Code: api.Asked})
	sheet.Setter("Adopt another team's goal", "", api.Prompt{Question: "The other team's code"}.For(adopt))
}
