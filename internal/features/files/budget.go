package files

import (
	"context"
	"errors"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room/blob"
)

// addPrefetcher has small files fetched in the background, and doctor say how that stands.
func (d Deps) addPrefetcher(r *serve.Registry) {
	budget := func() int64 { return d.Settings.Config().FileBudget }
	prefetcher := &blob.Prefetcher{Files: d.Attachments.Files, Store: d.Store, Sources: d.Sources, Budget: budget, Log: d.Log}
	r.Workers.Add("small files", prefetcher.Run)
	r.Checks.AddAt(50, "files", func(_ context.Context, report func(api.Finding)) {
		if len(d.Store.Rules().Devices()) < 2 {
			return
		}
		usage, err := prefetcher.Usage()
		if err != nil {
			report(api.Finding{Level: api.Fault, Check: "files", Text: err.Error()})
			return
		}
		level, words := describeUsage(usage, budget())
		report(api.Finding{Level: level, Check: "files", Text: words})
	})
}

func describeUsage(usage blob.Usage, budget int64) (api.Level, string) {
	taken := "small files from other machines take " + text.Size(usage.Used)
	if budget == 0 {
		return api.Fine, taken + "; file_budget is 0, so each is fetched only when you open it"
	}
	words := fmt.Sprintf("%s of %s", taken, text.Size(budget))
	if usage.Waiting > 0 {
		words += fmt.Sprintf(", with %d not yet fetched", usage.Waiting)
	}
	switch {
	case errors.Is(usage.Obstacle, blob.ErrNoRoom):
		return api.Warning, words + "; no more fit, as each copy is newer, was just opened or may be the last; " +
			"raise the limit with `teamroom config file_budget SIZE`"
	case usage.Obstacle != nil:
		return api.Warning, fmt.Sprintf("%s; no more can be saved (%v), so make room on the disk", words, usage.Obstacle)
	}
	return api.Fine, words
}
