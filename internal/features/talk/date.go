package talk

import (
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// findDate leads to the open conversation's first message on or after a date.
func (d Deps) findDate(req *serve.Request, in api.DateInput) (target api.GoEffect, err error) {
	now := d.Store.Now()
	since, err := schedule.ParsePastDay(in.Date, now)
	if err != nil {
		return target, err
	}
	err = d.Store.View(func(tx *store.Tx) error {
		where, err := d.Places.Where(req, tx, api.Where{})
		if err != nil {
			return err
		}
		message, found := selection{where: where, since: since}.oldest(tx)
		if !found {
			return fmt.Errorf("this conversation has no message since %s", since.In(now.Location()).Format("Mon 2 Jan 2006, 15:04"))
		}
		target = api.GoEffect{Place: api.Place(where), Message: message.ID}
		return nil
	})
	return target, err
}
