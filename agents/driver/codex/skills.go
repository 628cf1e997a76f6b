package codex

import (
	"regexp"
	"strings"
)

var skillMention = regexp.MustCompile(`\[\$[\w:-]+\]\s*\(|\$[\w:-]+`)

// withoutSkillMentions returns a prompt in which Codex finds none of some skills. The prompt quotes
// others' words, in which $name or [$name](path) would have a skill of the owner's read in.
func withoutSkillMentions(prompt string, folders []skillFolder) string {
	names := map[string]bool{}
	for _, folder := range folders {
		for _, skill := range folder.Skills {
			names["$"+strings.ToLower(skill.Name)] = true
		}
	}
	return skillMention.ReplaceAllStringFunc(prompt, func(mention string) string {
		name := strings.ToLower(mention)
		if mention[0] == '[' || names[name] || names[strings.TrimRight(name, ":")] {
			return strings.Replace(mention, "$", "$\u2060", 1)
		}
		return mention
	})
}
