package rules

import "teamroom/room"

// The kinds of the team's rules. Each body's apply method says who may write it.
const (
	Founded    room.KindOf[Founding]    = "team.found"
	Admitted   room.KindOf[Admission]   = "team.admit"
	TeamNamed  room.KindOf[TeamName]    = "team.name"
	Floored    room.KindOf[Floor]       = "team.floor"
	Switched   room.KindOf[Switching]   = "team.switch"
	Grouped    room.KindOf[Group]       = "team.group"
	Renamed    room.KindOf[Handle]      = "person.handle"
	LoggedIn   room.KindOf[Login]       = "person.login"
	Cast       room.KindOf[Casting]     = "person.role"
	Removed    room.KindOf[Removal]     = "person.remove"
	TimedOut   room.KindOf[Timeout]     = "person.timeout"
	Paired     room.KindOf[Pairing]     = "device.add"
	Revoked    room.KindOf[Revocation]  = "device.revoke"
	Moved      room.KindOf[Location]    = "device.address"
	Restricted room.KindOf[Restriction] = "agent.rule"
)

// The kinds of a space's rules. Each body's amend method says who may write it.
const (
	SpaceCreated room.KindOf[NewSpace]  = "space.create"
	DirectOpened room.KindOf[NewDirect] = "space.direct"
	Seated       room.KindOf[Seating]   = "space.seat"
	SpaceNamed   room.KindOf[SpaceName] = "space.name"
	Purposed     room.KindOf[Purpose]   = "space.purpose"
	TopicSet     room.KindOf[Topic]     = "space.topic"
	GoalSet      room.KindOf[Goal]      = "space.goal"
	Slowed       room.KindOf[Slow]      = "space.slow"
	Archived     room.KindOf[Archiving] = "space.archive"
	Posted       room.KindOf[Posting]   = "space.posting"
	Closed       room.KindOf[Closing]   = "space.close"
	Linked       room.KindOf[Project]   = "space.project"
)

func readTeamRule(e room.Event) effect {
	switch e.Kind {
	case Founded.Kind():
		return read(Founded, e)
	case Admitted.Kind():
		if a, ok := Admitted.Read(e); ok && a.Consent.given(e) {
			return a
		}
	case Paired.Kind():
		if p, ok := Paired.Read(e); ok && Consent(p).given(e) {
			return p
		}
	case TeamNamed.Kind():
		return read(TeamNamed, e)
	case Floored.Kind():
		return read(Floored, e)
	case Switched.Kind():
		return read(Switched, e)
	case Grouped.Kind():
		return read(Grouped, e)
	case Renamed.Kind():
		return read(Renamed, e)
	case LoggedIn.Kind():
		return read(LoggedIn, e)
	case Cast.Kind():
		return read(Cast, e)
	case Removed.Kind():
		return read(Removed, e)
	case TimedOut.Kind():
		return read(TimedOut, e)
	case Revoked.Kind():
		return read(Revoked, e)
	case Moved.Kind():
		return read(Moved, e)
	case Restricted.Kind():
		return read(Restricted, e)
	}
	return nil
}

func readSpaceRule(e room.Event) effect {
	switch e.Kind {
	case SpaceCreated.Kind():
		return read(SpaceCreated, e)
	case DirectOpened.Kind():
		return read(DirectOpened, e)
	case Seated.Kind():
		return read(Seated, e)
	case SpaceNamed.Kind():
		return read(SpaceNamed, e)
	case Purposed.Kind():
		return read(Purposed, e)
	case TopicSet.Kind():
		return read(TopicSet, e)
	case GoalSet.Kind():
		return read(GoalSet, e)
	case Slowed.Kind():
		return read(Slowed, e)
	case Archived.Kind():
		return read(Archived, e)
	case Posted.Kind():
		return read(Posted, e)
	case Closed.Kind():
		return read(Closed, e)
	case Linked.Kind():
		return read(Linked, e)
	}
	return nil
}
