package handlers

import (
	"cmp"

	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/team"
	"teamroom/room/store"
)

// session is the coding session that the caller is of, if that is known.
func (c *call) session() string {
	if c.Session == "" && c.Agent != "" {
		c.Session = c.teams.Sessions.Of(proc.Lineage(c.PID))
	}
	return c.Session
}

// reader is the caller as the ledger's, in a space.
func (c *call) reader(tx *store.Tx, space string) (ledger.Reader, error) {
	w, err := c.seen(tx, api.Where{Space: space})
	r := ledger.Reader{Person: tx.Me().ID, Session: cmp.Or(c.session(), c.agent())}
	if c.turn != nil {
		r = team.ReaderIn(c.turn)
	}
	r.Space = w.Space
	return r, err
}
