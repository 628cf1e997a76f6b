package handlers

import (
	"errors"
	"reflect"
	"time"

	"teamroom/calls"
	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// sheet is one being made. What the mesh knows is fetched before its transaction.
type sheet struct {
	*call
	api.Sheet
	api.SheetInput
	tx      *store.Tx
	members []api.Member
	agents  []api.Agent
	scene   calls.Scene
}

// A sheet is either read from the store, and kept up to date, or is made once
// by asking something slow.
var (
	storedSheets = map[api.SheetName]func(*sheet) error{
		api.TeamSheet: (*sheet).teamMenu, api.YouSheet: (*sheet).youMenu, api.SettingsSheet: (*sheet).settingRows,
		api.SpaceSheet: (*sheet).aboutSpace, api.SeatsSheet: (*sheet).seats, api.PersonSheet: (*sheet).aboutPerson, api.AgentSheet: (*sheet).aboutAgent,
		api.MembersSheet: (*sheet).memberRows, api.SwitchesSheet: (*sheet).switches, api.AuditSheet: (*sheet).auditRows,
		api.SpacesSheet: (*sheet).spaces, api.PeopleSheet: (*sheet).peopleAndAgents, api.DirectsSheet: (*sheet).directs,
		api.UnreadsSheet: (*sheet).unreads, api.ThreadsSheet: (*sheet).threads, api.LaterSheet: (*sheet).putOff, api.TimerSheet: (*sheet).timer,
		api.SearchSheet: (*sheet).searched, api.FoundSheet: (*sheet).found, api.OpenSheet: (*sheet).openable, api.ForwardSheet: (*sheet).destinations,
		api.SelfSheet: (*sheet).ownFiles, api.SnippetsSheet: (*sheet).snippetRows,
		api.AppsSheet:  (*sheet).appRows,
		api.NotesSheet: (*sheet).actionItems, api.CallSheet: (*sheet).inCall, api.GoalSheet: (*sheet).aboutGoal, api.TraceSheet: (*sheet).traced, api.TouchedFileSheet: (*sheet).touchedFile,
	}
	slowSheets = map[api.SheetName]func(*sheet) error{
		api.ActivitySheet: (*sheet).activity, api.FileSheet: (*sheet).readFile, api.FolderSheet: (*sheet).folder, api.GIFSheet: (*sheet).gifRows,
		api.AppListSheet: (*sheet).appList, api.ScriptsSheet: (*sheet).scriptSheet,
		api.DevicesSheet: (*sheet).deviceRows, api.TouchedSheet: (*sheet).touchedFiles,
	}
	// These are of files that others write, and so are looked at again and again.
	polledSheets = map[api.SheetName]func(*sheet) error{api.SessionsSheet: (*sheet).sessionList, api.SessionSheet: (*sheet).sessionTurns}
)

// sheetGap merges a burst of changes into one sheet.
const sheetGap = 100 * time.Millisecond

func watchSheet(c *call, in api.SheetInput, give func(api.Sheet)) error {
	var last *api.Sheet
	if in.Name == api.SessionSheet {
		found, _ := c.sessionNamed(in.Of)
		defer c.Sharing.Open(found.ID)()
	}
	again := time.AfterFunc(time.Hour, c.teams.Changed.Fire)
	defer again.Stop()
	return c.watch(func() (bool, error) {
		s := &sheet{call: c, SheetInput: in}
		var err error
		switch stored, slow := storedSheets[in.Name], slowSheets[in.Name]; {
		case stored != nil:
			if last != nil {
				wake.Sleep(c.ctx, sheetGap)
			}
			s.members, err = members(c.Team)
			if err != nil {
				return false, err
			}
			s.scene, _ = c.teams.Phone.Scene()
			if s.agents, err = agentRows(c.Team); err == nil {
				err = c.Store.View(func(tx *store.Tx) error { s.tx = tx; return stored(s) })
			}
		case polledSheets[in.Name] != nil:
			if again.Reset(time.Second); last != nil {
				wake.Sleep(c.ctx, sheetGap)
			}
			err = polledSheets[in.Name](s)
		case slow == nil:
			err = errors.New("this TUI is newer than the daemon; run `teamroom daemon stop`")
		case last != nil:
			return false, nil
		default:
			err = slow(s)
		}
		if err != nil {
			s.Note, s.Rows = sentence(err.Error()), nil
		}
		if last == nil || !reflect.DeepEqual(*last, s.Sheet) {
			last = &s.Sheet
			give(s.Sheet)
		}
		return false, nil
	})
}

func (s *sheet) heading(label string) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Heading: true})
}

func (s *sheet) row(label, value string, do room.Action) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Value: value, Do: do})
}

// setter adds a row whose command changes what the sheet shows.
func (s *sheet) setter(label, value string, do room.Action) {
	s.Rows = append(s.Rows, api.SheetRow{Label: label, Value: value, Do: do, Stay: true})
}

// asking has an action ask for its last argument.
func asking(do room.Action, question, given string, of api.Subject) room.Action {
	do.Ask, do.Given, do.Of = question, given, string(of)
	return do
}

func (s *sheet) may(sw rules.Switch) bool {
	return s.tx.Rules().May(s.tx.Me().ID, sw, s.tx.Now()) == rules.Counts
}

func (s *sheet) admin() bool { return s.tx.Me().Role == rules.Admin }

// orElse says something in place of no rows.
func (s *sheet) orElse(note string) error {
	if len(s.Rows) == 0 {
		s.Note = note
	}
	return nil
}
