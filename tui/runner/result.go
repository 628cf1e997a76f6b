package runner

import (
	"cmp"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/sheet"
)

// noticeLines is how many lines of the screen a command's output may fill as a notice.
const noticeLines = 2

// show does what the first row of a result asks for. An effect that is not about the output goes to the component that handles it.
func (r *Runner) show(spec api.Spec, outcome result) {
	if len(outcome.rows) == 0 {
		if len(outcome.hints) == 0 && (spec.Table || spec.Lists) {
			r.Notice.Show("There are none.")
		}
		return
	}
	output := plainOutput(spec, outcome.rows)
	switch effect := outcome.rows[0].Effect.(type) {
	case api.OutputEffect:
		r.showOutput(spec, effect, output, outcome)
	case api.LogEffect:
		r.showLogs(outcome.rows)
	case api.FileEffect:
		r.showFile(effect)
	case api.SentEffect:
		if len(outcome.rows) > 1 {
			r.showOutput(spec, api.OutputEffect{}, output, outcome)
			return
		}
		r.Router.Send(effect)
	case api.CopyEffect:
		r.Router.Send(api.CopyEffect{Text: effect.Text, What: effect.Text})
	case api.TeamEffect:
		r.Router.Send(effect)
		r.Notice.Show(output)
	case api.GoEffect:
		r.Overlays.CloseAll()
		r.Router.Send(effect)
	case api.SheetEffect:
		r.Notice.Clear()
		r.Router.Send(effect)
	default:
		r.Router.Send(effect)
	}
}

// plainOutput is the rows as the command line prints them.
func plainOutput(spec api.Spec, rows []api.Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.Plain)
	}
	if spec.Table {
		return text.Table(lines)
	}
	return strings.Join(lines, "\n")
}

func (r *Runner) showFile(file api.FileEffect) {
	if file.Markdown {
		r.Overlays.Show(sheet.Sheet{Title: file.Title, Draw: func(width int) []string { return r.Markdown(file.Text, width) }})
		return
	}
	r.Overlays.Show(sheet.Sheet{Title: file.Title, Body: file.Text})
}

// showOutput shows one short line as a notice, and anything else in a sheet from which it can be copied.
func (r *Runner) showOutput(spec api.Spec, effect api.OutputEffect, output string, outcome result) {
	oneRow := len(outcome.rows) == 1
	if oneRow && effect.Notice != "" {
		r.Notice.Show(effect.Notice)
		return
	}
	if oneRow && !effect.ToCopy && !strings.Contains(output, "\n") && len(output) < noticeLines*r.State.Width {
		r.Notice.Show(cmp.Or(output, "It is not set."))
		return
	}
	content := sheet.Sheet{
		Title:   "/" + spec.Slash,
		Body:    output,
		Prose:   strings.Contains(output, " "),
		Choices: []sheet.Choice{{Label: "Copy", Do: func() { r.Router.Send(api.CopyEffect{Text: output}) }}, {Label: "Close"}},
	}
	if oneRow && effect.Title != "" {
		content.Title = effect.Title
	}
	if effect.ToCopy || effect.KeepsHints {
		content.Note = strings.Join(outcome.hints, "\n")
	}
	r.Notice.Clear()
	r.Overlays.Show(content)
}
