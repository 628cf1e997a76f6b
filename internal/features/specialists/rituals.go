package specialists

import (
	"fmt"

	"teamroom/huddle"
	"teamroom/huddle/rituals"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerRituals(r *serve.Registry) {
	serve.Stream(r, api.SpaceAnswering, d.answering)
	serve.One(r, api.Standup, d.standup)
	serve.One(r, api.Brainstorm, d.brainstorm)
	serve.Do(r, api.Points, d.points)
	serve.Do(r, api.Tally, d.tally)
	r.SendHooks.AddAt(compose.Route, "specialists", rituals.RouteHook)
	rituals.Add(d.Huddles, d.Staff)
	d.Huddles.AddCard(huddle.Brainstorm, pointsCard)
}

// answering shows or sets who answers a space's plain text.
func (d Deps) answering(req *serve.Request, in api.AnsweringInput, give func(api.Setting)) error {
	way, err := huddle.AnsweringNamed(in.Value)
	if err != nil {
		return api.UsageError(err.Error())
	}
	return d.Places.ChangeSpace(req, d.Store, in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		if in.Value == "" {
			give(api.Setting{Value: huddle.CrewOf(tx, space.ID).Answering.Name()})
			return "", nil
		}
		hint := "In " + spaces.Label(tx, space.ID) + ", " + way.Words() + "."
		if way != "" && len(huddle.PoolOf(tx).Specialists(tx, space.ID)) == 0 {
			hint += " It has no specialist yet."
		}
		return hint, huddle.SetCrew(tx, space.ID, func(crew *huddle.Crew) { crew.Answering = way })
	})
}

func (d Deps) standup(req *serve.Request, in api.InSpace) (api.Sent, error) {
	return d.gather(req, in, room.Message{Text: "Standup, everyone.", Wakes: huddle.Standup})
}

func (d Deps) brainstorm(req *serve.Request, in api.TopicInput) (api.Sent, error) {
	message := room.Message{Text: "Brainstorm: " + in.Topic, Wakes: huddle.Brainstorm}
	// The whole may be too long, and the topic empty.
	for _, words := range []string{message.Text, in.Topic} {
		if err := room.CheckText(words); err != nil {
			return api.Sent{}, err
		}
	}
	return d.gather(req, in.InSpace, message)
}

// gather sends the message that begins a ritual of a space's specialists.
func (d Deps) gather(req *serve.Request, in api.InSpace, message room.Message) (api.Sent, error) {
	d.refresh()
	return d.Sender.AskSpace(req, in, func(tx *store.Tx, space room.SpaceID) (room.Event, error) {
		return d.Composer.Send(tx, compose.Outgoing{Where: talk.Where{Space: space}, Message: message, Key: req.Key})
	})
}

func (d Deps) points(req *serve.Request, in api.PointsInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		storm, err := findBrainstorm(req, tx, in.Thread)
		if err != nil {
			return "", err
		}
		ballot, err := rituals.ParseBallot(in.Points)
		if err != nil {
			return "", err
		}
		return "Your points are in.", storm.Score(tx, ballot, req.Key)
	})
}

func (d Deps) tally(req *serve.Request, in api.ThreadInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		storm, err := findBrainstorm(req, tx, in.ID)
		if err != nil {
			return "", err
		}
		return "Counted.", storm.Count(tx)
	})
}

// findBrainstorm finds the one that takes points in the thread of the message with an id, or with none in the open thread.
func findBrainstorm(req *serve.Request, tx *store.Tx, id string) (rituals.Storm, error) {
	if id == "" && req.Here.Thread.IsZero() {
		return rituals.Storm{}, api.UsageError("open the brainstorm's thread, or name a message of it")
	}
	message, err := caller.InThread(req, tx, id)
	if err != nil {
		return rituals.Storm{}, err
	}
	return rituals.StormIn(tx, message.Event)
}

// pointsCard asks for the owner's points in a brainstorm. On the machine that keeps it, it stays until they are counted.
func pointsCard(tx *store.Tx, h huddle.Huddle, _ map[room.DeviceID]bool) (room.Card, bool) {
	storm := rituals.StormOf(tx, h)
	keeps := h.Keeper == tx.Device()
	if !storm.TakesPoints() || storm.HasScored(tx.Me().ID) && !keeps {
		return room.Card{}, false
	}
	id := h.Ask.ID.String()
	askPoints := api.Prompt{Question: "Each idea's number and points, such as 1=10 3=15"}
	givePoints := api.Points.Action(api.PointsInput{InThread: api.InThread{Thread: id}, Points: api.Asked})
	card := room.Card{
		ID:      "points " + h.Ask.ID.Short(),
		Space:   h.Ask.Stream.Space,
		Thread:  h.Ask.Root(),
		Title:   fmt.Sprintf("Share out %d points", rituals.BallotPoints),
		Note:    text.Count(storm.Ballots(), "ballot is", "ballots are") + " in.",
		Actions: []room.Action{askPoints.For(givePoints).Labelled("Give your points")},
	}
	if keeps {
		card.Actions = append(card.Actions, api.Tally.Action(api.ThreadInput{ID: id}).Labelled("Count them now"))
	}
	return card, true
}
