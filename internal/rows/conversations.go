package rows

import (
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// PreviewLines is the most messages that a pane's row shows.
const PreviewLines = 3

// Conversation returns the pane's row that opens a space, a direct conversation or a thread. It shows the first of
// what is unread there, or else the newest message. Mentions is the arrivals of the unread that name the owner, which go first.
func Conversation(tx *store.Tx, label string, where talk.Where, mentions []store.Seq) api.SheetRow {
	row := api.SheetRow{Label: label, Do: api.Go(api.Place(where), room.ID{})}
	unread := personal.Unread(tx, where)
	if unread == 0 {
		newest, _ := talk.Page(tx, where, nil, 1)
		if len(newest) > 0 {
			row.Value = BriefTime(newest[0].Said())
			row.Text = SpokenLine(newest[0].Author(tx.Rules()), newest[0].Text, newest[0].Files)
		}
		return row
	}

	row.Fresh = true
	row.Value = text.When(len(mentions) > 0, fmt.Sprintf("@%d · ", len(mentions))) + api.Counted(unread) + " unread"
	if lines := unreadLines(tx, where, mentions); len(lines) > 0 {
		row.Text, row.More = lines[0], lines[1:]
	}
	var arrivals []store.Seq
	for arrival := range personal.EachUnread(tx, where) {
		arrivals = append(arrivals, arrival)
	}
	row.Reads = api.PackArrivals(arrivals)
	row.Done = api.MarkEach.Action(api.MarkEachInput{Messages: row.Reads})
	return row
}

// ThreadLabel names a thread in a pane. Its space is last, as that is the part that can be done without.
func ThreadLabel(root talk.Message, space string) string {
	return "↳ " + Title(root) + " · " + space
}

func unreadLines(tx *store.Tx, where talk.Where, mentions []store.Seq) (lines []string) {
	listed := map[store.Seq]bool{}
	list := func(arrival store.Seq) {
		if listed[arrival] || len(lines) == PreviewLines {
			return
		}
		listed[arrival] = true
		if message, isShown := talk.Read(tx, tx.At(arrival)); isShown {
			lines = append(lines, SpokenLine(message.Author(tx.Rules()), message.Text, message.Files))
		}
	}
	for _, arrival := range mentions {
		list(arrival)
	}
	for arrival := range personal.EachUnread(tx, where) {
		if len(lines) == PreviewLines {
			break
		}
		list(arrival)
	}
	return lines
}

// SpokenLine is who spoke and how they began.
func SpokenLine(author, words string, files []room.File) string {
	// maxBytes is more than two lines of a pane could show.
	const maxBytes = 240
	line := author + ": " + Preview(text.Head(words, maxBytes))
	for _, file := range fileRows(files) {
		line += " 📎 " + file.Name
	}
	return line
}
