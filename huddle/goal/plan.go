package goal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxSteps = 30
	// maxWords bounds each text of a step, so that a plan fits an event.
	maxWords = 2000
)

// Step is one of a plan's. They are numbered from 1.
type Step struct {
	Title    string `json:"title" cbor:"1,keyasint"`
	Do       string `json:"do" cbor:"2,keyasint,omitempty"`
	Needs    []int  `json:"needs" cbor:"3,keyasint,omitempty"`
	DoneWhen string `json:"done_when" cbor:"4,keyasint"`
	Check    string `json:"check" cbor:"5,keyasint,omitempty"`
}

// Plan is a planner's answer: steps, or a question for the asker, or why the goal is met already.
type Plan struct {
	Steps    []Step `json:"steps" cbor:"1,keyasint,omitempty"`
	Question string `json:"question" cbor:"2,keyasint,omitempty"`
	Met      string `json:"met" cbor:"3,keyasint,omitempty"`
}

// Validate says why a plan cannot be followed, if it cannot.
func (p Plan) Validate() error {
	switch {
	case len(p.Steps) > maxSteps:
		return fmt.Errorf("it has %d steps, and a plan may have at most %d", len(p.Steps), maxSteps)
	case len(p.Steps) == 0 && p.Question+p.Met == "":
		return errors.New("it has no steps")
	case len(p.Question+p.Met) > maxWords:
		return fmt.Errorf("a question may have at most %d bytes", maxWords)
	}
	for i, s := range p.Steps {
		switch {
		case strings.TrimSpace(s.Title) == "" || strings.TrimSpace(s.DoneWhen) == "":
			return fmt.Errorf("step %d lacks a title or a done_when", i+1)
		case len(s.Title+s.Do+s.DoneWhen+s.Check) > maxWords || len(s.Needs) > maxSteps:
			return fmt.Errorf("step %d has over %d bytes", i+1, maxWords)
		case slices.ContainsFunc(s.Needs, func(n int) bool { return n < 1 || n > len(p.Steps) }):
			return fmt.Errorf("step %d needs a step that there is not", i+1)
		}
	}
	free := map[int]bool{}
	for range p.Steps {
		for i, s := range p.Steps {
			free[i+1] = !slices.ContainsFunc(s.Needs, func(n int) bool { return !free[n] })
		}
	}
	for i := range p.Steps {
		if !free[i+1] {
			return fmt.Errorf("it is circular: step %d waits for ever", i+1)
		}
	}
	return nil
}
