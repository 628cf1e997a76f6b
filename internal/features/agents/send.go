package agents

import (
	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerSendHooks(r *serve.Registry) {
	r.BeforeSend.Add("agents", func(req *serve.Request, message room.Message) error {
		return d.Agents.CheckFor(req.Context, talk.Names(message.Text))
	})
	r.SendHooks.AddAt(compose.ResolveNames, "names", d.resolveNames)
	r.SendHooks.AddAt(compose.ReadReplies, "replies to agents", func(tx *store.Tx, out *compose.Outgoing) error {
		return d.Agents.PrepareReply(tx, out.Where, &out.Message, out.Interrupts)
	})
	r.SendHooks.AddAt(compose.BeginWork, "plans", func(tx *store.Tx, out *compose.Outgoing) error {
		agents.ReadApproval(tx, &out.Message)
		return agents.CheckPlan(tx, out.Message)
	})
	r.AfterSend.Add("agents", d.reportAsked)
}

// resolveNames gives a message the mentions of the people, agents and groups that its text names.
func (d Deps) resolveNames(tx *store.Tx, out *compose.Outgoing) error {
	where := out.Where
	if out.Message.Poll != nil {
		// A poll in an agent's thread is for people, and no reply to the agent.
		where.Thread = room.ID{}
	}
	named, err := d.Agents.Address(tx, where, out.Message.Text)
	out.Message.Mentions = named.Mentions
	out.Message.Calls = named.Calls
	return err
}

// reportAsked tells a sender which agents their message has asked, and which of those are offline.
func (d Deps) reportAsked(req *serve.Request, event room.Event, sent *api.Sent) {
	message, _ := room.Said.Read(event)
	for _, mention := range message.Mentions {
		if mention.Agent == "" {
			continue
		}
		sent.Asked = append(sent.Asked, roster.NameOf(d.Store.Rules(), mention))
		if !agents.Together(event) {
			d.Asker.WarnIfAway(req, event, mention)
		}
	}
}
