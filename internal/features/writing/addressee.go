package writing

import (
	"slices"

	"teamroom/agents/roster"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// addAddressee gives a plan or a command that names no agent to the agent of its thread.
func (d Deps) addAddressee(tx *store.Tx, out *compose.Outgoing) error {
	message := &out.Message
	if !message.Request.Plan && !message.Request.Command {
		return nil
	}
	agent, found := d.Agents.Addressee(tx, out.Where, message.Mentions)
	if !found || slices.Contains(message.Mentions, agent) {
		return nil
	}
	if err := roster.MayAsk(tx, out.Where.Space, agent); err != nil {
		return err
	}
	message.Mentions = append(message.Mentions, agent)
	return roster.CheckReachable(tx, out.Where.Space, agent)
}
