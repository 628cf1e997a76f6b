package notify

import (
	"context"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/notifier"
	"teamroom/internal/serve"
)

const trialTime = 15 * time.Second

// trial sends one notification to the desktop, as the daemon sends any other.
func (o *Outlets) trial() serve.Trial {
	return serve.Trial{Limit: trialTime, Run: func(ctx context.Context, _ api.Caller, report func(api.Finding)) {
		level, words := o.tryDesktop(ctx)
		report(api.Finding{Level: level, Check: "notification", Text: words})
	}}
}

func (o *Outlets) tryDesktop(ctx context.Context) (api.Level, string) {
	if mode := o.Mode(); mode == "off" || mode == "terminal" {
		return api.Warning, "not tried, as the setting `notifications` is " + mode
	}
	outcome, err := notifier.Show(ctx, o.Env, o.Platform, "teamroom", "Notifications work.")
	switch {
	case err != nil:
		return api.Fault, err.Error() + "; with no desktop, run `teamroom config notifications terminal`"
	case !outcome.Confirmed:
		return api.Warning, outcome.Program + " took one, but cannot tell whether it was shown; if you saw none, " + outcome.Advice
	}
	return api.Fine, "the desktop confirmed one from " + outcome.Program
}
