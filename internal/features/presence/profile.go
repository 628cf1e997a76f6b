package presence

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/store"
)

// profile shows a person's profile, or changes the owner's.
func (d Deps) profile(req *serve.Request, in api.ProfileInput) (api.Profile, error) {
	if in.Name != "" || in.Clear {
		if err := d.setDisplayName(req, in.Name); err != nil {
			return api.Profile{}, err
		}
	}
	if err := d.tellZone(req); err != nil {
		return api.Profile{}, err
	}
	person, err := people.FindAny(d.Store.Rules(), cmp.Or(in.Person, d.Store.Me().Handle))
	if err != nil {
		return api.Profile{}, err
	}
	members, err := rows.Members(d.Store, d.Presence)
	return api.Profile(rows.MemberNamed(members, person.Handle)), err
}

func (d Deps) setDisplayName(req *serve.Request, typed string) error {
	name := text.Line(typed)
	if utf8.RuneCountInString(name) > presence.MaxDisplayName {
		return fmt.Errorf("a display name has at most %d characters", presence.MaxDisplayName)
	}
	_, err := d.Store.Write(presence.DisplayNameDraft(name).Keyed(req.Key))
	return err
}

// tellZone tells the team this machine's time zone, if it has another for the owner.
// A machine that they reach over SSH may be far from them, and so only gives one where none is known.
func (d Deps) tellZone(req *serve.Request) error {
	zone := presence.MachineZone(d.Store.Now())
	isNews, err := store.Read(d.Store, func(tx *store.Tx) bool {
		told, isKnown := presence.ZoneOf(tx, tx.Me().ID)
		return tx.Rules().Active(tx.Device()) && (!isKnown || told != zone && !req.Remote)
	})
	if err != nil || !isNews {
		return err
	}
	_, err = d.Store.Write(zone.Draft())
	return err
}

func addDisplayName(sheet *serve.Sheet, me api.Member) {
	newName := api.Prompt{Question: "Your display name, shown beside " + me.Name, Given: me.DisplayName, Retries: true}
	sheet.Setter("Display name", me.DisplayName, newName.For(api.ShowProfile.Action(api.ProfileInput{Name: api.Asked})))
	if me.DisplayName != "" {
		sheet.Setter("Clear your display name", "", api.ShowProfile.Action(api.ProfileInput{Clear: true}))
	}
}
