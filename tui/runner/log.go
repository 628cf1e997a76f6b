package runner

import (
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/sheet"
	"teamroom/tui/theme"
)

// showLogs opens the logs of some turns over the whole screen. They are drawn again only when its width changes.
func (r *Runner) showLogs(rows []api.Row) {
	var lines []string
	drawnAt := 0
	draw := func(width int) []string {
		if width != drawnAt {
			lines = drawLogs(r.State.Theme, rows, width)
			drawnAt = width
		}
		return lines
	}
	r.Notice.Clear()
	r.Overlays.Show(sheet.Sheet{Title: "Log", Draw: draw})
}

func drawLogs(styles theme.Theme, rows []api.Row, width int) (lines []string) {
	for _, row := range rows {
		effect, isLog := row.Effect.(api.LogEffect)
		if !isLog {
			continue
		}
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		log := effect.Log
		lines = append(lines, render.Painted(styles.Strong, logHeading(log, width))...)
		lines = append(lines, styles.Dim.Paint(text.Clip("“"+log.Request+"”", width)))
		lines = append(lines, render.Painted(styles.Waiting, render.Wrap(log.Note, width))...)
		for _, step := range log.Steps {
			lines = append(lines, drawStep(styles, step, width)...)
		}
	}
	return lines
}

// logHeading gives the model, the effort and the time a line of their own if the heading does not fit on one.
func logHeading(log api.TurnLog, width int) []string {
	lines := render.Wrap(log.Heading(), width)
	if len(lines) == 1 || log.Turn == nil {
		return lines
	}
	turn := log.Turn.String()
	log.Turn = nil
	return append(render.Wrap(log.Heading(), width), render.Wrap(turn, width)...)
}

func drawStep(styles theme.Theme, step api.LogStep, width int) (lines []string) {
	const indent, gutter, gutterWidth = "  ", "  ┆ ", 4
	lead := markStyle(styles, step).Paint(step.Mark()) + " "
	for _, line := range render.Wrap(step.Title(), width-len(indent)) {
		lines = append(lines, lead+line)
		lead = indent
	}
	// A command's output keeps its columns. That of another step is a reason, in prose.
	breakLines := render.Wrap
	if step.Kind == api.StepRan {
		breakLines = render.Exact
	}
	for _, line := range breakLines(step.Output, width-gutterWidth) {
		lines = append(lines, styles.Dim.Paint(gutter+line))
	}
	return lines
}

func markStyle(styles theme.Theme, step api.LogStep) theme.Style {
	switch {
	case step.Kind == api.StepDenied:
		return styles.Waiting
	case step.Result == api.StepFailed || step.Result == api.StepEndedEarly:
		return styles.Bad
	case step.Result == api.StepRunning:
		return styles.Accent
	case step.Kind == api.StepRan && step.Result == api.StepSucceeded:
		return styles.Good
	}
	return styles.Dim
}
