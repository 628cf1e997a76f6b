package delivery

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// hintWait tells the sender of a message if none of its readers can be reached. It goes by the connections as they
// are, and waits for no receipt. A TUI says the same under the message.
func (d Deps) hintWait(req *serve.Request, message room.Event, sent *api.Sent) {
	if req.InTUI() || d.Team.Off() {
		return
	}
	linked := map[room.DeviceID]bool{}
	for _, device := range d.Team.Store.Rules().Devices() {
		linked[device.ID] = d.Team.isLinked(device)
	}
	online := d.Team.Online()
	cutOff := d.Team.CutOffFrom(message.Stream)
	hint, err := store.Read(d.Team.Store, func(tx *store.Tx) string { return waitHint(tx, message, sent.Space, linked, online, cutOff) })
	if err == nil { // the message is sent, whatever became of its hint
		req.Hint(hint)
	}
}

// waitHint is empty if another person's machine can be reached, or the message is for no other person.
func waitHint(tx *store.Tx, message room.Event, space string, linked, online map[room.DeviceID]bool, cutOff []string) string {
	owner := tx.Me().ID
	recipients := rows.Recipients(tx, message.Stream)
	others := rows.OtherPeople(tx, recipients)
	ownLinked := slices.IndexFunc(recipients, func(device rules.Device) bool { return device.Person == owner && linked[device.ID] })
	reached := slices.ContainsFunc(recipients, func(device rules.Device) bool {
		return device.Person != owner && (linked[device.ID] || ownLinked >= 0 && online[device.ID])
	})
	if reached || len(others) == 0 {
		return ""
	}
	unreached := "Not connected to " + api.NameAny(others, space) + " now."
	if linked[mailbox.Current(tx).Device] && goesByMail(tx, message, recipients) {
		stored, _ := tx.Event(message.ID)
		large := text.When(mailbox.HasLargeFile(tx, stored), " A file of over 10 MB does not, and opens only while this machine is online.")
		return unreached + " The message goes to the mailbox, if that has room; `teamroom status` shows where it is." + large
	}
	if ownLinked >= 0 {
		return fmt.Sprintf("%s Your machine %s can pass the message on.", unreached, text.Line(recipients[ownLinked].Name))
	}
	if len(cutOff) > 0 {
		return "The message waits here. " + explainCutOff(cutOff) + "."
	}
	return unreached + " The message waits here, and needs this machine awake to be delivered."
}

// explainCutOff says why a message waits for people who are shown as here.
func explainCutOff(handles []string) string {
	return "This machine reaches " + strings.Join(handles, ", ") + " only through other members, who are given no private conversation " +
		"of yours; `teamroom doctor` names what a connection needs, such as a Tailscale share"
}

// goesByMail reports whether a message is queued for the mailbox, for another person's machine that could open it.
func goesByMail(tx *store.Tx, message room.Event, recipients []rules.Device) bool {
	stored, _ := tx.Event(message.ID) // one that is missing is in no queue
	var entries []mailbox.Entry
	for _, device := range recipients {
		if device.Person != tx.Me().ID && mailbox.HasKey(tx, device.ID) {
			entries = append(entries, mailbox.Entry{To: device.ID, Seq: stored.Seq})
		}
	}
	return len(mailbox.Queued(tx, entries)) > 0
}
