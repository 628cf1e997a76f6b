package agents

import (
	"teamroom/agents/driver"
	"teamroom/room/store"
)

// AccountNotice is said to an owner once, before their agent first works for someone else.
const AccountNotice = "Your account pays. Providers' personal subscriptions commonly forbid use by other people. " +
	"You can name an API key for lent turns with `teamroom config lent_keys`."

// noticesGiven holds the names of the notices that are given only once.
var noticesGiven = store.NewTable[bool]("agents.notices")

const accountNoticeName = "account"

func accountNoticeGiven(tx *store.Tx) bool {
	_, given := noticesGiven.Get(tx, []byte(accountNoticeName))
	return given
}

func noteToldOfAccount(tx *store.Tx) { noticesGiven.Put(tx, []byte(accountNoticeName), true) }

// TakeAccountNotice reports whether the AccountNotice is still to be given, and counts it as given.
func TakeAccountNotice(tx *store.Tx) bool {
	due := !accountNoticeGiven(tx)
	noteToldOfAccount(tx)
	return due
}

// lentKey returns the API key that pays for the turn, or "" if the owner's own login does.
func (t *turn) lentKey() (string, error) {
	lookUp := t.agents.machine.LentKey
	if t.typed || lookUp == nil {
		return "", nil
	}
	key, err := lookUp(t.part.Driver.Name())
	if err != nil {
		return "", driver.DetailedFailure{Cause: "its owner's key for other people's turns is not set", Details: err.Error()}
	}
	return key, nil
}

func (t *turn) hasLentKey() bool {
	key, err := t.lentKey()
	return err == nil && key != ""
}

// toldOfAccount reports whether the owner has had the notice. If the store cannot tell, they have not.
func (a *Agents) toldOfAccount() bool {
	given, err := store.Read(a.store, accountNoticeGiven)
	return err == nil && given
}
