package rituals

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

const standupJob = "standup"

type update struct{ Done, Next []string }

func (u update) Validate() error {
	if u.Done == nil || u.Next == nil {
		return errors.New("it must have the lists done and next")
	}
	return nil
}

// bullets lists up to some lines.
func bullets(lines []string, most int) (list string) {
	for _, line := range lines[:min(len(lines), most)] {
		if line = text.Clip(line, 300); line != "" {
			list += "\n- " + line
		}
	}
	return list
}

func addStandup(hs *huddle.Huddles, staff *specialist.Staff) {
	hs.Agents.RegisterJob(standupJob, formJob(
		brief(`Give your standup from your memory: what you have done since the last, and what is next. Invent nothing. Answer with just this JSON: {"done":["one line each"],"next":["one line each"]}`),
		func(_ *store.Tx, _ agents.Turn, u update) (string, error) {
			return "**Done**" + cmp.Or(bullets(u.Done, 10), "\n- Nothing") + "\n\n**Next**" + cmp.Or(bullets(u.Next, 10), "\n- Nothing"), nil
		}))
	advance := func(_ context.Context, s *huddle.Seat) (bool, error) {
		if !s.Over && s.Keeps() && !awaits(s, standupJob) {
			return false, s.Store.Update(func(tx *store.Tx) error { return s.End(tx, "") })
		} else if !s.Over || !s.StoppedBy.IsZero() || scribe(s.Huddle) != s.Store.Device() {
			return s.Over, nil
		}
		return true, writeUp(s, staff)
	}
	hs.Add(huddle.Sort{Name: huddle.Standup}, huddle.Handlers{Begin: begin(standupJob, "Standup"), Advance: advance})
}

// scribe is the one machine that writes the file: the asker's if it has the project, else the first that has.
func scribe(h huddle.Huddle) room.DeviceID {
	i := slices.IndexFunc(h.Chosen, func(b huddle.Bid) bool { return b.Folder })
	if i < 0 || h.AskerHasFolder() {
		return h.Keeper
	}
	return h.Chosen[i].Agent.Device
}

func writeUp(s *huddle.Seat, staff *specialist.Staff) error {
	words, err := store.Read(s.Store, func(tx *store.Tx) string {
		parts := []string{"# Standup in " + tx.Rules().Label(s.Ask.Stream.Space, tx.Me().ID) + ", " + s.Ask.Said().Format("15:04")}
		for _, t := range s.Tasks(standupJob) {
			parts = append(parts, "## "+roster.NameOf(tx.Rules(), t.Agent), cmp.Or(said(tx, t), "No answer came."))
		}
		return strings.Join(parts, "\n\n")
	})
	if err != nil {
		return err
	}
	where, err := staff.KeepStandup(s.Ask.Stream.Space, s.Ask.Said(), s.Ask.ID.Short(), words)
	if err != nil {
		return s.Tell("kept", "The standup could not be written to its file; `teamroom doctor` on this machine may say why.")
	}
	return s.Tell("kept", "The standup is kept in "+where+".")
}
