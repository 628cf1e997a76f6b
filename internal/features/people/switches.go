package people

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func (d Deps) listSwitches(*serve.Request, api.None) ([]api.Switch, error) {
	state := d.Store.Rules()
	var switches []api.Switch
	for _, info := range rules.AllSwitches() {
		switches = append(switches, api.Switch{
			Name:    string(info.Switch),
			Allows:  info.Allows,
			Members: state.Switches(rules.Member).Has(info.Switch),
			Guests:  state.Switches(rules.Guest).Has(info.Switch),
		})
	}
	return switches, nil
}

func findSwitch(typed string) (rules.SwitchInfo, error) {
	for _, info := range rules.AllSwitches() {
		if room.SameName(typed, string(info.Switch)) {
			return info, nil
		}
	}
	return rules.SwitchInfo{}, fmt.Errorf("there is no switch %.40q; `teamroom switches` lists them", typed)
}

func (d Deps) setSwitch(req *serve.Request, in api.SwitchInput) error {
	role := rules.Role(strings.TrimSuffix(strings.ToLower(in.Who), "s"))
	if role != rules.Member && role != rules.Guest {
		return api.UsageError("give members or guests first")
	}
	info, err := findSwitch(in.Switch)
	if err != nil {
		return err
	}
	on := strings.EqualFold(in.State, "on")
	if !on && !strings.EqualFold(in.State, "off") {
		return api.UsageError("give on or off last")
	}

	hint := fmt.Sprintf("%s may %s%s.", pluralOf(role), text.When(!on, "not "), info.Allows)
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		return hint, store.WriteRule(tx, req.Key, room.TeamStream(), rules.Switched, rules.Switching{Role: role, Switch: info.Switch, On: on})
	})
}

// pluralOf returns a role as "Members".
func pluralOf(role rules.Role) string { return text.Capital(string(role)) + "s" }

func completeSwitch(*serve.Request, string) ([]string, error) {
	var names []string
	for _, info := range rules.AllSwitches() {
		names = append(names, string(info.Switch))
	}
	return names, nil
}

func switchesSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Permissions"
	sheet.Note = text.When(!people.IsAdmin(tx), "Only an admin can change these.")
	for _, role := range []rules.Role{rules.Member, rules.Guest} {
		sheet.Heading(pluralOf(role) + " may")
		for _, info := range rules.AllSwitches() {
			on := tx.Rules().Switches(role).Has(info.Switch)
			toggle := api.SwitchInput{Who: string(role), Switch: string(info.Switch), State: api.OnOff(!on)}
			sheet.Setter(text.Capital(info.Allows), api.OnOff(on), api.SetSwitch.Action(toggle))
		}
	}
	return nil
}
