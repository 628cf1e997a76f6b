package rows

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/presence"
	"teamroom/internal/schedule"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// Members returns the people who are in a team. It is called outside any transaction.
func Members(st *store.Store, live *presence.Presence) ([]api.Member, error) {
	states := live.States()
	return store.Read(st, func(tx *store.Tx) []api.Member {
		all := []api.Member{}
		for _, person := range tx.Rules().People() {
			row := api.Member{
				Name:     person.Handle,
				Login:    person.Login,
				Role:     string(person.Role),
				Presence: api.Presence(cmp.Or(states[person.ID], presence.Offline)),
				Status:   presence.StatusOf(tx, person.ID).Text,
			}
			row.DisplayName = presence.DisplayNameOf(tx, person.ID)
			if zone, isKnown := presence.ZoneOf(tx, person.ID); isKnown {
				row.LocalTime = zone.Reads(tx.Now().Truncate(time.Minute))
				row.TimeZone = zone.Name
			}
			if person.TimedOut(tx.Now()) {
				row.TimedOut = time.UnixMicro(person.Quiet)
			}
			all = append(all, row)
		}
		return all
	})
}

// MemberNamed returns the member with a handle, or else a row that says that they have left.
func MemberNamed(members []api.Member, handle string) api.Member {
	for _, member := range members {
		if member.Name == handle {
			return member
		}
	}
	return api.Member{Name: handle, Role: "no longer in the team", Presence: api.Offline}
}

// DescribeMember gives a member's role, presence, status and local time in one line.
func DescribeMember(member api.Member) string {
	parts := []string{member.Role, string(member.Presence), text.When(!member.TimedOut.IsZero(), "timed out"), member.Status, member.Clock()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Until words the end of a pause, a mute or a time-out, which is given in Unix seconds.
func Until(end int64) string {
	if end == personal.Forever {
		return "until undone"
	}
	return "until " + schedule.Format(time.Unix(end, 0), time.Now())
}
