package keymap

import "slices"

// plainArrowRules keep a plain ↑ from doing anything that someone who pressed Option+↑ did not mean.
var plainArrowRules = []Rule{
	{What: string(Previous), Keys: keys("ctrl+x up, alt+up")},
	{What: string(Next), Keys: keys("ctrl+x down, alt+down")},
	{What: string(EditLast), Keys: keys("ctrl+x z")},
}

// ForPlainArrows adds to a person's rules those for a terminal that sends Option+↑ as a plain ↑, as Terminal.app does.
// It leaves out any for an action that they have set, and any that would clash with theirs.
func ForPlainArrows(own []Rule) []Rule {
	rules := own
	for _, rule := range plainArrowRules {
		if slices.ContainsFunc(own, func(theirs Rule) bool { return theirs.action() == rule.action() }) {
			continue
		}
		extended := append(slices.Clone(rules), rule)
		if _, err := Default().With(extended); err == nil {
			rules = extended
		}
	}
	return rules
}
