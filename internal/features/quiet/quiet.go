// Package quiet holds the owner's notifications, and shows them as busy, in the hours of the setting quiet_hours.
// `resume` ends those hours until they next begin.
package quiet

import (
	"context"
	"path/filepath"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/kept"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/wake"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
)

// Hours is a machine's quiet hours, for all its teams. It is a presence.Hold.
type Hours struct {
	settings *settings.Settings
	changed  *wake.Signal
	lifted   *kept.File[lifting]
}

// lifting records that the owner has ended one stretch of quiet hours early.
type lifting struct {
	// Setting is the hours as they were then. A change of them undoes the lifting.
	Setting string    `json:"setting"`
	Until   time.Time `json:"until"`
}

// NewHours returns those of the settings. It keeps in the folder data whether they were lifted.
func NewHours(data string, owners *settings.Settings, changed *wake.Signal) *Hours {
	return &Hours{settings: owners, changed: changed, lifted: kept.Open[lifting](filepath.Join(data, "quiet.json"))}
}

// HoldsAt reports whether it is quiet at a time, by this machine's clock.
func (h *Hours) HoldsAt(now time.Time) bool {
	week := h.settings.Config().QuietHours
	if !week.Contains(now.Local()) {
		return false
	}
	lifted := h.lifted.Get()
	return lifted.Setting != week.String() || !now.Before(lifted.Until)
}

// Lift ends the quiet until its hours next begin. Hours that never end are lifted for a week.
func (h *Hours) Lift(now time.Time) error {
	if !h.HoldsAt(now) {
		return nil
	}
	defer h.changed.Fire()
	week := h.settings.Config().QuietHours
	end, _ := week.End(now.Local())
	return h.lifted.Edit(func(lifted *lifting) error {
		*lifted = lifting{Setting: week.String(), Until: end}
		return nil
	})
}

// Run forgets a lifting as soon as the hours are changed, so that it does not return if they are changed back.
func (h *Hours) Run(ctx context.Context) error {
	return h.changed.Until(ctx, func() (bool, error) {
		liftedHours := h.lifted.Get().Setting
		if liftedHours == "" || liftedHours == h.settings.Config().QuietHours.String() {
			return false, nil
		}
		return false, h.lifted.Edit(func(lifted *lifting) error {
			*lifted = lifting{}
			return nil
		})
	})
}

// Deps is what the feature uses.
type Deps struct {
	Hours *Hours
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	r.Menu(api.YouSheet).AddAt(15, "quiet hours", d.Hours.addRows)
}

func (h *Hours) addRows(sheet *serve.Sheet) error {
	week := h.settings.Config().QuietHours
	when := api.Prompt{Question: "Your quiet hours, such as: mon-fri 18:00-09:00, sat, sun (or off)", Given: week.String()}
	sheet.Setter("Quiet hours", week.String(), when.For(api.Config.Action(api.ConfigInput{Name: settings.QuietHours, Value: api.Asked})))

	now := time.Now()
	if !h.HoldsAt(now) {
		return nil
	}
	until := "they never end"
	if end, ends := week.End(now); ends {
		until = "they last until " + schedule.Format(end, now)
	}
	sheet.Setter("End quiet hours for now", until, api.Resume.Action(api.None{}))
	return nil
}
