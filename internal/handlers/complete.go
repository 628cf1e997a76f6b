package handlers

import (
	"os"
	"path/filepath"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func complete(c *call, in api.CompleteInput) (names []string, err error) {
	switch in.Of {
	case api.OfSpace, api.OfMeeting:
		for _, s := range c.Store.Rules().SpacesOf(c.Store.Me().ID) {
			if s.Direct == nil && (s.Meeting || in.Of == api.OfSpace) {
				names = append(names, s.Name)
			}
		}
	case api.OfPerson:
		for _, p := range c.Store.Rules().People() {
			names = append(names, p.Handle)
		}
	case api.OfSetting:
		for _, s := range new(c.teams.Settings.Config()).Settings() {
			names = append(names, s.Name)
		}
	case api.OfTimer:
		rows, err := store.Read(c.Store, timerRows)
		if err != nil {
			return nil, err
		}
		for _, t := range rows {
			names = append(names, t.ID.Short())
		}
	case api.OfEmoji:
		names = text.EmojiNames(in.Typed, 20)
	case api.OfFile, api.OfFolder:
		dir, start := filepath.Split(in.Typed)
		entries, _ := os.ReadDir(c.path(dir))
		for _, entry := range entries {
			if name := entry.Name(); (entry.IsDir() || in.Of == api.OfFile) && strings.HasPrefix(name, start) && (name[0] != '.' || start != "") {
				names = append(names, dir+name+text.When(entry.IsDir(), "/"))
			}
		}
	case api.OfMachine:
		for _, d := range c.Store.Rules().DevicesOf(c.Store.Me().ID) {
			names = append(names, machineName(d))
		}
	case api.OfRoutine:
		for _, r := range c.teams.Self.Lists().Routines {
			names = append(names, r.Name)
		}
	case api.OfSwitch:
		for _, sw := range rules.AllSwitches() {
			names = append(names, string(sw.Switch))
		}
	case api.OfAgent:
		rows, _ := agentRows(c.Team)
		for _, a := range rows {
			names = append(names, "@"+strings.Replace(a.Name, room.AgentMark, ".", 1))
		}
	case api.OfApproval:
		for _, a := range c.Agents.Approvals.Waiting() {
			names = append(names, a.ID)
		}
	case api.OfSession:
		for _, s := range c.sessionRows(c.allSessions()) {
			names = append(names, s.Short)
		}
	case api.OfTeam:
		for _, t := range c.teams.All() {
			names = append(names, t.Store.Rules().Name)
		}
	}
	return names, nil
}
