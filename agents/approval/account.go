package approval

import "teamroom/room/store"

// AccountNotice is said to an owner once, before their agent first works for someone else.
const AccountNotice = "Your account pays. Providers' personal subscriptions commonly forbid use by other people. " +
	"You can name an API key for teammates' requests with `teamroom config lent_keys`."

// noticesGiven holds the names of the notices that are given only once.
var noticesGiven = store.NewTable[bool]("agents.notices")

const accountNoticeName = "account"

func accountNoticeGiven(tx *store.Tx) bool {
	_, given := noticesGiven.Get(tx, []byte(accountNoticeName))
	return given
}

func markAccountNoticeGiven(tx *store.Tx) { noticesGiven.Put(tx, []byte(accountNoticeName), true) }

// TakeAccountNotice reports whether the AccountNotice is still to be given, and counts it as given.
func TakeAccountNotice(tx *store.Tx) bool {
	due := !accountNoticeGiven(tx)
	markAccountNoticeGiven(tx)
	return due
}
