package rituals

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/huddle"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// RouteHook is the send hook that has plain text wake whom its space says, and tells its thread why if it is routed.
func RouteHook(tx *store.Tx, out *compose.Outgoing) error {
	if out.Generated || !out.Where.Thread.IsZero() || !isPlainText(out.Message) {
		return nil
	}
	why := addressPlainText(tx, out.Where.Space, &out.Message)
	if why == "" {
		return nil
	}
	out.AfterWrite(func(message room.Event) error {
		_, err := agents.Notice(tx, message, "routed "+message.ID.String(), room.Message{Text: why})
		return err
	})
	return nil
}

// isPlainText reports whether a message has words, names nobody, and is no poll or notice.
func isPlainText(message room.Message) bool {
	namesNobody := len(message.Mentions) == 0 && message.Calls == ""
	return namesNobody && message.Poll == nil && !message.Notice && strings.TrimSpace(message.Text) != ""
}

// addressPlainText has a message that names nobody wake whom its space says. For one that is routed, it returns why.
func addressPlainText(tx *store.Tx, space room.SpaceID, m *room.Message) (why string) {
	crew := huddle.CrewOf(tx, space)
	if crew.Answering == "" {
		return ""
	}
	pool := huddle.PoolOf(tx)
	all := pool.WithinLimits(tx).Specialists(tx, space)
	if len(all) == 0 {
		// One that is at its limit is better than nobody, as its thread then says when that resets.
		all = pool.Specialists(tx, space)
	}
	switch {
	case len(all) == 0:
	case crew.Answering == huddle.OpenFloor:
		for _, s := range all[:min(len(all), room.MaxMentions)] {
			m.Wakes, m.Mentions = huddle.Floor, append(m.Mentions, s.Agent)
		}
	case crew.Answering == huddle.Route:
		// The lead takes what fits nobody.
		lead := max(0, slices.IndexFunc(all, func(s roster.Specialist) bool { return s.Is(crew.Lead) }))
		all[0], all[lead] = all[lead], all[0]
		best, why := Route(m.Text, all)
		m.Mentions = []room.Mention{best.Agent}
		return roster.NameOf(tx.Rules(), best.Agent) + " takes this, as " + why + "."
	}
	return ""
}

var (
	pathLike = lazyregexp.New(`[\pL\pN_.-]*[./][\pL\pN_./-]*[\pL\pN_/]`)
	word     = lazyregexp.New(`[\pL\pN]{3,}`)
	ending   = lazyregexp.New(`(...)(?:ing|ers?|ed|es|s|e)$`)
	common   = strings.Fields("the and for you are but not all any can our out has was its with this that have from they will what when your into them then than each " +
		"please could would should there their about some how why who does make keep new get use")
)

// stems returns the words of a text that tell one subject from another, by their stems.
func stems(words string) map[string]string {
	found := map[string]string{}
	for _, w := range word.FindAllString(strings.ToLower(text.Head(words, 8<<10)), -1) {
		if !slices.Contains(common, w) {
			found[ending.ReplaceAllString(w, "$1")] = w
		}
	}
	return found
}

// owned returns the most exact of some patterns that a path is of.
func owned(patterns []string, file string) (best string) {
	file = strings.TrimPrefix(file, "./")
	for _, p := range patterns {
		bare := strings.Trim(strings.TrimPrefix(p, "./"), "/")
		for _, try := range [][2]string{{bare, file}, {bare + "/**", file}, {bare, path.Base(file)}} {
			if ok, _ := doublestar.Match(try[0], try[1]); ok && len(p) > len(best) {
				best = p
			}
		}
	}
	return best
}

// Route returns the specialist that a text fits best, and why. Files that one owns count
// first, then the words of its role, each the less the more of them have it. A tie goes to the first.
func Route(words string, all []roster.Specialist) (best roster.Specialist, why string) {
	asked, sharing, roles := stems(words), map[string]int{}, make([]map[string]string, len(all))
	for i, s := range all {
		roles[i] = stems(s.Name + " " + s.Duties + " " + strings.Join(s.Owns, " "))
		for stem := range roles[i] {
			sharing[stem]++
		}
	}
	best, why, most := all[0], "no other fits better", 0.0
	for i, s := range all {
		var score float64
		var owns string
		var shared []string
		for _, file := range pathLike.FindAllString(words, 50) {
			if p := owned(s.Owns, file); p != "" {
				score, owns = score+1000+float64(len(p)), cmp.Or(owns, fmt.Sprintf("it owns `%s`", strings.ReplaceAll(text.Line(p), "`", "")))
			}
		}
		for _, stem := range slices.Sorted(maps.Keys(roles[i])) {
			if asked[stem] != "" {
				score, shared = score+1/float64(sharing[stem]), append(shared, "“"+asked[stem]+"”")
			}
		}
		if score > most {
			best, why, most = s, cmp.Or(owns, "its role speaks of "+strings.Join(shared[:min(len(shared), 3)], ", ")), score
		}
	}
	return best, why
}
