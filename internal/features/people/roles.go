package people

import (
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// changePerson is Request.Change for the person with a name.
func (d Deps) changePerson(req *serve.Request, name string, change func(*store.Tx, rules.Person) (hint string, err error)) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		person, err := people.Find(tx.Rules(), name)
		if err != nil {
			return "", err
		}
		return change(tx, person)
	})
}

func (d Deps) kick(req *serve.Request, in api.PersonInput) error {
	return d.changePerson(req, in.Person, func(tx *store.Tx, person rules.Person) (string, error) {
		if err := people.Remove(tx, req.Key, person.ID); err != nil {
			return "", err
		}
		hint := fmt.Sprintf("Removed %s. `teamroom invite %[1]s` brings them back.", person.Handle)
		return hint, req.Confirmf("Remove %s from %s? They keep the history that they have, and get nothing more.",
			person.Handle, tx.Rules().Name)
	})
}

// roleHandler returns the handler that gives someone a role, which is worded as "an admin".
func (d Deps) roleHandler(role rules.Role, worded string) func(*serve.Request, api.PersonInput) error {
	return func(req *serve.Request, in api.PersonInput) error {
		return d.changePerson(req, in.Person, func(tx *store.Tx, person rules.Person) (string, error) {
			return person.Handle + " is " + worded + ".", people.SetRole(tx, req.Key, person, role)
		})
	}
}

func (d Deps) makeGuest(req *serve.Request, in api.GuestInput) error {
	return d.changePerson(req, in.Person, func(tx *store.Tx, person rules.Person) (string, error) {
		wanted, err := spaces.FindGuestSpaces(tx.Rules(), tx.Me().ID, in.Spaces, person)
		if err != nil {
			return "", err
		}
		given, err := spaces.MakeGuest(tx, req.Key, person, wanted.IDs)
		if err != nil {
			return "", err
		}
		if wanted.Question != "" {
			if err := req.Confirm(wanted.Question); err != nil {
				return "", err
			}
		}
		var names []string
		for _, space := range given {
			names = append(names, "#"+space.Name)
		}
		return person.Handle + " is a guest of " + strings.Join(names, ", ") + ".", nil
	})
}

func (d Deps) timeOut(req *serve.Request, in api.TimeoutInput) error {
	length, err := room.ParseDurationOrOff(in.For)
	if err != nil {
		return err
	}
	return d.changePerson(req, in.Person, func(tx *store.Tx, person rules.Person) (string, error) {
		hint := person.Handle + " may write."
		if length > 0 {
			hint = fmt.Sprintf("%s can only read for %s. `teamroom timeout %[1]s off` lifts that.", person.Handle, room.Duration(length))
		}
		return hint, people.TimeOut(tx, req.Key, person.ID, length)
	})
}

// auditLog returns the changes to the team's rules, the oldest first.
func (d Deps) auditLog() ([]api.AuditEntry, error) {
	state := d.Store.Rules()
	me := d.Store.Me()
	if me.Role != rules.Admin {
		return nil, errors.New("the audit log is for admins; `teamroom members` shows who is one")
	}
	var entries []api.AuditEntry
	for _, change := range rules.Audit(state, me.ID) {
		entries = append(entries, api.AuditEntry{
			Time: change.Time(),
			Who:  state.Handle(change.Person),
			Kind: change.Kind,
			What: change.What,
			Void: change.Held.Cause(),
		})
	}
	return entries, nil
}
