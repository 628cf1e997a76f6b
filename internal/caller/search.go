package caller

import (
	"errors"
	"slices"

	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var errUnseenQuery = errors.New("that query names a space that you do not see, or has a filter that cannot be read")

// Search returns the newest messages of some spaces that match a query. An agent learns of no other space from its errors.
func Search(req *serve.Request, tx *store.Tx, index *search.Index, visible []rules.Space, typed string, limit int) ([]talk.Message, error) {
	query, err := search.Parse(tx, typed)
	var seen, within []room.SpaceID
	for _, space := range visible {
		seen = append(seen, space.ID)
		if query.In == nil || slices.Contains(query.In, space.ID) {
			within = append(within, space.ID)
		}
	}
	namesUnseen := slices.ContainsFunc(query.Spaces(), func(id room.SpaceID) bool { return !slices.Contains(seen, id) })
	namesOnlyUnseen := query.In != nil && within == nil
	if namesOnlyUnseen || Agent(req) != "" && (err != nil || namesUnseen) {
		return nil, errUnseenQuery
	}
	if err != nil || within == nil {
		return nil, err
	}

	query.In = within
	var found []talk.Message
	for _, hit := range index.Find(tx, query, limit) {
		found = append(found, hit.Message)
	}
	return found, nil
}
