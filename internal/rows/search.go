package rows

import (
	"fmt"

	"teamroom/internal/api"
	"teamroom/room/search"
	"teamroom/room/store"
)

// Search returns the newest messages that match a query as it was typed.
func Search(tx *store.Tx, index *search.Index, typed string, limit int) ([]api.Hit, error) {
	query, err := search.Parse(tx, typed)
	if err != nil {
		return nil, err
	}
	var hits []api.Hit
	for _, hit := range index.Find(tx, query, limit) {
		// JSON gives an empty list of marks, and never null.
		marks := append([][2]int{}, hit.Marks...)
		hits = append(hits, api.Hit{Message: Message(tx, hit.Message), Marks: marks})
	}
	if len(hits) > 0 {
		return hits, nil
	}
	if name := index.UnknownWriter(tx, query); name != "" {
		return nil, fmt.Errorf("nothing was found, and from:%s is not anyone in the team", name)
	}
	return nil, nil
}

// Correction returns a query like one that found nothing, which does find something, or else "". It is for the owner.
func Correction(tx *store.Tx, index *search.Index, typed string) string {
	query, err := search.Parse(tx, typed)
	if err != nil {
		return ""
	}
	return index.Suggest(tx, query)
}
