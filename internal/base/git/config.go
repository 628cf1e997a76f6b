package git

import (
	"context"
	"slices"
	"strings"
)

// Config is git's settings. A key is in lower case, but for its middle part.
type Config map[string]string

// Config returns the settings that the user's own git has in a repository.
func (r Runner) Config(ctx context.Context, repo Repo) (Config, error) {
	out, err := r.Fed(nil).run(ctx, repo.Dir, nil, append(repo.location(), "config", "-z", "--list")...)
	return ParseConfig(out), err
}

// ParseConfig reads the output of `git config -z --list`.
func ParseConfig(list string) Config {
	config := Config{}
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == 0 }) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		config[key] = value
	}
	return config
}

// Bool reports whether a setting is on.
func (c Config) Bool(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c[key]))
}

// Subsections returns the names in a section, in order: for "filter", each NAME of filter.NAME.KEY.
func (c Config) Subsections(section string) []string {
	var names []string
	for key := range c {
		rest, found := strings.CutPrefix(key, section+".")
		end := strings.LastIndex(rest, ".")
		if found && end > 0 {
			names = append(names, rest[:end])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// WithUserOf returns a runner whose commits, in any repository, have the user that some settings give.
func (r Runner) WithUserOf(config Config) Runner {
	for _, key := range []string{"user.name", "user.email", "author.name", "author.email", "committer.name", "committer.email"} {
		if config[key] != "" {
			r = r.WithSetting(key, config[key])
		}
	}
	return r
}
