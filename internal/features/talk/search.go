package talk

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/search"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/words"
)

// defaultHits is how many messages the command finds unless it is told.
const defaultHits = 20

func (d Deps) search(req *serve.Request, in api.SearchInput) (hits []api.Hit, err error) {
	limit := defaultHits
	if in.Last != nil {
		limit = *in.Last
	}
	if limit < 1 {
		return nil, api.UsageError("give -n a number above 0")
	}
	var corrected string
	err = d.Store.View(func(tx *store.Tx) error {
		hits, err = rows.Search(tx, d.Search, in.Query, limit)
		if err == nil && len(hits) == 0 {
			corrected = rows.Correction(tx, d.Search, in.Query)
		}
		return err
	})
	if corrected != "" {
		req.Hintf("No results for %s%s", text.Line(in.Query), text.DidYouMean(text.Line(corrected)))
	}
	return hits, err
}

func (d Deps) searchSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Search"
	if strings.TrimSpace(sheet.Query) == "" {
		sheet.Note = `Words, "a phrase", -without, this OR that. Filters: from: in: has: is: before: after: on:`
		return nil
	}
	hits, err := rows.Search(tx, d.Search, sheet.Query, sheet.Wanted)
	if err != nil {
		return err
	}
	sheet.HasMore = len(hits) == sheet.Wanted
	for _, hit := range hits {
		sheet.Rows = append(sheet.Rows, rows.Listed(hit.Message, hit.Marks))
	}
	if len(hits) > 0 {
		return nil
	}
	sheet.Note = "No results."
	if corrected := rows.Correction(tx, d.Search, sheet.Query); corrected != "" {
		sheet.Row("Did you mean "+text.Line(corrected)+"?", "", api.Show(api.SearchSheet, corrected))
	}
	return nil
}

// titlesSheet lists the newest threads whose first messages have the words that were typed. None of them is a filter
// or an exclusion.
func (d Deps) titlesSheet(sheet *serve.Sheet, tx *store.Tx) error {
	const minLetters, maxThreads = 2, 20
	typed := search.PlainWords(sheet.Query)
	if len(words.Split(typed)) == 0 || len(typed) < minLetters {
		return nil
	}
	query, err := search.Parse(tx, "has:thread "+typed)
	if err != nil {
		return err
	}
	for _, hit := range d.Search.Find(tx, query, maxThreads) {
		thread := api.Place{Space: hit.Stream.Space, Thread: hit.ID}
		sheet.Row(rows.Title(hit.Message), "thread in "+spaces.Label(tx, thread.Space), api.Go(thread, room.ID{}))
	}
	return nil
}

// showFound is the action that opens foundSheet.
func showFound(space room.SpaceID, title, filter string) room.Action {
	return api.Show(api.FoundSheet, fmt.Sprintf("%s %s\t%s", space, title, filter))
}

// foundSheet lists a space's messages of one sort, such as its pins.
func (d Deps) foundSheet(sheet *serve.Sheet, tx *store.Tx) error {
	id, rest, _ := strings.Cut(sheet.Of, " ")
	title, filter, _ := strings.Cut(rest, "\t")
	space, err := spaces.Find(tx.Rules(), id)
	if err != nil {
		return err
	}
	sheet.Title = title + " in " + spaces.Label(tx, space.ID)
	query, err := search.Parse(tx, filter)
	if err != nil {
		return err
	}
	query.In = []room.SpaceID{space.ID}
	for _, hit := range d.Search.Find(tx, query, rows.MaxListed) {
		sheet.Rows = append(sheet.Rows, rows.Listed(rows.Message(tx, hit.Message), nil))
	}
	sheet.NoteIfEmpty("There are none yet.")
	return nil
}
