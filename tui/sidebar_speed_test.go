package tui_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

// withManyUnreadSpaces has 1,000,000 imported messages in 200 spaces, and then 5,000 unread ones, of which one in five names rin.
func withManyUnreadSpaces(b *testing.B) *story.Machine {
	const spaceCount, perSpace, unread = 200, 5_000, 5_000
	machines := story.Networked(b, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	var channels []string
	for space := range spaceCount {
		name := fmt.Sprint("space", space)
		channels = append(channels, fmt.Sprintf(`{"name":%q}`, name))
		story.Call(sam, api.SpaceCreate, api.NewSpace{Name: name})
		var day []string
		for n := range perSpace {
			day = append(day, fmt.Sprintf(`{"ts":"%d.0","user":"u","text":"The build is green again."}`, 1_700_000_000+90*n))
		}
		rin.Write("export/"+name+"/day.json", "["+strings.Join(day, ",")+"]")
	}
	for n := range unread {
		words := []string{"@rin can you look?", "Done.", "Thanks.", "On it.", "Merged."}[n/spaceCount%5]
		story.Call(sam, api.Say, api.SayInput{Where: api.Where{Space: fmt.Sprint("space", n%spaceCount)}, Text: words})
	}
	for space := range spaceCount {
		isWhole := func(s api.Space) bool { return s.Name == fmt.Sprint("space", space) && s.Unread == unread/spaceCount }
		story.Await(rin, isWhole, "space", "list")
	}
	sam.Stop()
	rin.Write("export/channels.json", "["+strings.Join(channels, ",")+"]")
	rin.Run("import", "slack", "export")
	return rin
}

// BenchmarkOverview times a whole overview, from a client's request until it has been decoded.
func BenchmarkOverview(b *testing.B) {
	rin := withManyUnreadSpaces(b)
	enough := errors.New("one is enough")
	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		err := api.WatchOverview.Stream(b.Context(), rin.Client(), api.None{}, func(api.Overview) error { return enough })
		if !errors.Is(err, enough) {
			b.Fatal(err)
		}
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[0].Seconds()*1000, "ms-fastest")
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
}
