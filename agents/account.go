package agents

import "teamroom/room/store"

// AccountNotice is said to an owner once, before their agent first works for someone else.
const AccountNotice = "Your account pays. Providers' personal subscriptions commonly forbid use by other people. " +
	"You can name an API key for lent turns with `teamroom config lent_keys`."

// noticesGiven holds the names of the notices that are given only once.
const noticesGiven store.Table[bool] = "agents.notices"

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

// toldOfAccount reports whether the owner has had the notice. If the store cannot tell, they have not.
func (a *Agents) toldOfAccount() bool {
	given, err := store.Read(a.store, accountNoticeGiven)
	return err == nil && given
}
