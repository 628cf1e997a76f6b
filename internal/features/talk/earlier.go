package talk

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// This file keeps the earlier queries of the search pane. They stay on this machine.

const (
	maxEarlierQueries = 20
	maxQueryBytes     = 500
)

var (
	earlierQueries = store.NewTable[[]string]("searches")
	earlierKey     = []byte("newest first")
)

func (d Deps) keepSearch(_ *serve.Request, in api.KeepSearchInput) error {
	query := strings.TrimSpace(in.Query)
	if query == "" || len(query) > maxQueryBytes || d.HoldsKey(query) {
		return nil
	}
	return d.Store.Update(func(tx *store.Tx) error {
		queries, _ := earlierQueries.Get(tx, earlierKey) // there are none at first
		queries = slices.DeleteFunc(queries, func(earlier string) bool { return earlier == query })
		queries = slices.Insert(queries, 0, query)
		earlierQueries.Put(tx, earlierKey, queries[:min(len(queries), maxEarlierQueries)])
		return nil
	})
}

// searchOrEarlierSheet is searchSheet, which offers the earlier queries while nothing is typed.
func (d Deps) searchOrEarlierSheet(sheet *serve.Sheet, tx *store.Tx) error {
	if err := d.searchSheet(sheet, tx); err != nil {
		return err
	}
	queries, hasAny := earlierQueries.Get(tx, earlierKey)
	if !hasAny || strings.TrimSpace(sheet.Query) != "" {
		return nil
	}
	sheet.Heading("Earlier searches")
	for _, query := range queries {
		sheet.Row(query, "", api.Show(api.SearchSheet, query))
	}
	return nil
}
