package codex

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

const maxNameWidth = 60

type skill struct {
	Name, Description, Path string
	Enabled                 bool
}

// skillSet is the skills that Codex has in a turn.
type skillSet []skill

// inputOf returns a text and its pictures as Codex takes them, with no skill of its to be found in the text.
func (s skillSet) inputOf(text string, pictures ...[]byte) []input {
	in := []input{{Type: "text", Text: withoutSkillMentions(text, s)}}
	for _, picture := range pictures {
		in = append(in, input{Type: "image", URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture)})
	}
	return in
}

// listSkills returns those of the owner, of Codex itself and of the project in a folder.
func listSkills(ctx context.Context, server *client, folder string) ([]skill, error) {
	listed, err := server.await(ctx, "skills/list", params{Dirs: []string{folder}})
	var skills []skill
	for _, entry := range listed.Data {
		skills = append(skills, entry.Skills...)
	}
	return skills, err
}

// invoke returns the input that runs a skill, as Codex's own screen sends it.
func invoke(command driver.Invocation, skills []skill) ([]input, error) {
	at := slices.IndexFunc(skills, func(s skill) bool { return s.Enabled && s.Name == command.Name })
	if at < 0 {
		return nil, driver.Failure("Codex has no skill named " + text.Clip(command.Name, maxNameWidth))
	}
	typed := strings.TrimSpace("$" + command.Name + " " + command.Arguments)
	return []input{{Type: "text", Text: typed}, {Type: "skill", Name: command.Name, Path: skills[at].Path}}, nil
}

var skillMention = lazyregexp.New(`\[\$[\w:-]+\]\s*\(|\$[\w:-]+`)

// withoutSkillMentions returns a prompt in which Codex finds none of some skills. The prompt quotes
// others' words, in which $name or [$name](path) would have a skill of the owner's read in.
func withoutSkillMentions(prompt string, skills []skill) string {
	names := map[string]bool{}
	for _, skill := range skills {
		names["$"+strings.ToLower(skill.Name)] = true
	}
	return skillMention.ReplaceAllStringFunc(prompt, func(mention string) string {
		name := strings.ToLower(mention)
		if mention[0] == '[' || names[name] || names[strings.TrimRight(name, ":")] {
			return strings.Replace(mention, "$", "$\u2060", 1)
		}
		return mention
	})
}
