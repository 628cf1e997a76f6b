package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// NewModel gives the benchmarks the model without a program around it.
func NewModel(ctx context.Context, o Options, post func(tea.Msg)) tea.Model {
	return assemble(ctx, o, post)
}
