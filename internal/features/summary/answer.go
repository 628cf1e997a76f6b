package summary

import (
	"errors"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// These bound what an answer can put on the screen.
const (
	maxPoints       = 30
	maxPointColumns = 500
	maxSources      = 3
)

var address = lazyregexp.New(`(?i)\b[a-z][a-z0-9+.-]*://[^\s<>"]*[^\s<>".,;:!?)\]]`)

// form is an agent's answer.
type form struct {
	Asks   []formPoint `json:"asks"`
	Points []formPoint `json:"points"`
}

type formPoint struct {
	Text     string   `json:"text"`
	Messages []string `json:"messages"`
}

// Validate implements text.Form.
func (f form) Validate() error {
	if f.Asks == nil && f.Points == nil {
		return errors.New(`it has neither "asks" nor "points"`)
	}
	return nil
}

// fill gives a summary the answer's points, with only the links that lead to what the agent was given.
func (f form) fill(summary *api.Summary, read digest) {
	checker := &checker{byID: map[string]api.Source{}, addresses: map[string]bool{}, cited: map[room.ID]bool{}}
	for _, quoted := range read.messages {
		checker.byID[quoted.source.ID.Short()] = quoted.source
		for _, given := range address.FindAllString(quoted.words, -1) {
			checker.addresses[given] = true
		}
	}
	summary.Asks = checker.points(f.Asks)
	summary.Points = checker.points(f.Points)
	summary.Unmentioned = checker.unmentioned(read)
	if len(summary.Parts()) == 0 {
		summary.Covers += " Nothing there is asked of you, or stands out."
	}
}

// checker holds an answer to the messages that its agent was given.
type checker struct {
	byID      map[string]api.Source
	addresses map[string]bool
	// cited is the messages that the points so far link to.
	cited map[room.ID]bool
}

func (c *checker) points(given []formPoint) []api.Point {
	points := []api.Point{}
	for _, point := range given[:min(len(given), maxPoints)] {
		words := text.Clip(address.ReplaceAllStringFunc(point.Text, c.keepIfGiven), maxPointColumns)
		if words != "" {
			points = append(points, api.Point{Text: words, Sources: c.sources(point.Messages)})
		}
	}
	return points
}

// keepIfGiven drops an address that no message has. A message could have asked for one that carries other messages' words.
func (c *checker) keepIfGiven(found string) string {
	if c.addresses[found] {
		return found
	}
	return "(link removed)"
}

func (c *checker) sources(ids []string) []api.Source {
	sources := []api.Source{}
	for _, id := range ids {
		source, given := c.byID[strings.ToLower(strings.TrimSpace(id))]
		isRepeated := slices.ContainsFunc(sources, func(other api.Source) bool { return other.ID == source.ID })
		if given && !isRepeated && len(sources) < maxSources {
			sources = append(sources, source)
			c.cited[source.ID] = true
		}
	}
	return sources
}

// unmentioned returns the messages for you that no point links to, so that no agent can hide one.
// A direct conversation is stood for by any one of its messages.
func (c *checker) unmentioned(read digest) []api.Source {
	stoodFor := map[room.SpaceID]bool{}
	for _, quoted := range read.messages {
		if c.cited[quoted.source.ID] {
			stoodFor[quoted.source.SpaceID] = true
		}
	}
	sources := []api.Source{}
	for _, quoted := range read.inOrder() {
		source := quoted.source
		isDirect := strings.HasPrefix(source.Space, "@")
		if quoted.note != forYou || c.cited[source.ID] || isDirect && stoodFor[source.SpaceID] {
			continue
		}
		stoodFor[source.SpaceID] = true
		sources = append(sources, source)
	}
	return sources
}
