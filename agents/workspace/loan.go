package workspace

import "slices"

// Loan is a change to what a space's lent turns get besides the project.
type Loan struct {
	// Clear first takes back all that was lent.
	Clear bool
	// Patterns, unless nil, take the place of the set-up's Lent.
	Patterns []string
	// Paths are added to the set-up's.
	Paths []string
	// Unsandboxed and Localhost turn those on. Only Clear turns them off.
	Unsandboxed, Localhost bool
}

// Apply returns a set-up with the loan made. Its command stays as it is.
func (l Loan) Apply(setup Setup) Setup {
	if l.Clear {
		setup = Setup{Command: setup.Command}
	}
	if l.Patterns != nil {
		setup.Lent = l.Patterns
	}
	setup.Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(setup.Paths, l.Paths))))
	setup.Unsandboxed = setup.Unsandboxed || l.Unsandboxed
	setup.Localhost = setup.Localhost || l.Localhost
	return setup
}
