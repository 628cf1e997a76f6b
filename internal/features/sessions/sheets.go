package sessions

import (
	"context"
	"errors"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
)

// maxShownLine is how much of a steering line a session's sheet shows.
const maxShownLine = 30

// listSheet lists the sessions that the owner sees, and offers to share their own.
func (f feature) listSheet(sheet *serve.Sheet) error {
	sheet.Title = "Coding sessions"
	sheet.Note = f.describeTerms(f.sharing.Terms())
	for _, row := range f.sessionRows(f.sharing.Visible()) {
		open := api.Show(api.SessionSheet, row.ID)
		sheet.Rows = append(sheet.Rows, api.SheetRow{Label: row.Title, Value: row.State, Text: row.About(), Do: open})
	}

	sheet.Heading("Yours")
	whoSees := api.Prompt{Question: "Share with: names, everyone or off", Of: api.OfPerson}
	sheet.Setter("Share them", "", whoSees.After(api.Share.Action(api.ShareInput{Words: seeWord})))
	whoSteers := api.Prompt{Question: "Who may steer: names, or off", Of: api.OfPerson}
	sheet.Setter("Let someone steer", "", whoSteers.After(api.Share.Action(api.ShareInput{Words: steerWord})))
	return nil
}

// sessionSheet shows a session's last turns. A teammate's machine sends those for as long as the sheet is open.
func (f feature) sessionSheet(sheet *serve.Sheet) error {
	session, err := f.sharing.FindVisible(sheet.Of)
	if err != nil {
		sheet.Title = "Coding session"
		return errors.New("it is not shared with you, or is over a day old")
	}
	if sheet.IsFirst {
		context.AfterFunc(sheet.Request.Context, f.sharing.Open(session.ID))
	}

	row := f.sessionRow(session.Card, session.Owner)
	sheet.Title = row.Title
	sheet.Note = row.About()
	for _, turn := range session.Turns {
		sheet.Body += turnRow(turn).String() + "\n"
	}
	for _, line := range session.Steers {
		sheet.Note += fmt.Sprintf("\n“%s”: %s", text.Clip(line.Text, maxShownLine), steerRow(line))
	}

	named := api.SessionInput{ID: session.ID}
	if session.Local {
		sheet.Row("Send it to this conversation", "", api.SendSession.Action(api.SendSessionInput{SessionInput: named}))
	} else if session.MaySteer {
		prompt := api.Prompt{Question: "Your line, for " + row.Owner + " to allow"}
		sheet.Setter("Steer", "", prompt.For(api.SteerSession.Action(api.SteerInput{SessionInput: named, Text: api.Asked})))
	}
	return nil
}
