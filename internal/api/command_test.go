package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
)

func TestALineInTheFieldIsSplitAsInAShell(t *testing.T) {
	for _, c := range []struct {
		command api.Definition
		line    string
		want    []string
	}{
		{api.RunJob, `--wake "fix any failures" -- npm test --list`, []string{"--wake", "fix any failures", "--", "npm test --list"}},
		{api.RunJob, `npm test --list`, []string{"--", "npm test --list"}},
		{api.Announce, `'Dates are UTC' --key dates --path 'src/**'`, []string{"--key", "dates", "--path", "src/**", "--", "Dates are UTC"}},
		{api.Announce, `I'll  move "it" --intent`, []string{"--intent", "--", `I'll  move "it"`}},
		{api.Announce, `pass --key to every call`, []string{"--", "pass --key to every call"}},
		{api.Announce, `-- always pass --intent`, []string{"--", "always pass --intent"}},
		{api.Announce, `"as quoted"`, []string{"--", `"as quoted"`}},
	} {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		if got := c.command.Bind(flags).Split(c.line); !slices.Equal(got, c.want) {
			t.Errorf("%s is %q", c.line, got)
		}
	}
}

func TestEveryCommandRefusesEachEmptyFlag(t *testing.T) {
	for _, d := range api.All() {
		all := pflag.NewFlagSet("", pflag.ContinueOnError)
		d.Bind(all)
		all.VisitAll(func(flag *pflag.Flag) {
			flags := pflag.NewFlagSet("", pflag.ContinueOnError)
			binding := d.Bind(flags)
			if flags.Parse([]string{"--" + flag.Name + "="}) != nil {
				return
			}
			err := binding.Run(t.Context(), api.Client{}, nil, nil)
			if err == nil || !strings.Contains(err.Error(), "--"+flag.Name+" is empty") {
				t.Errorf("%s --%s= gave %v", d.Describe().Name, flag.Name, err)
			}
		})
	}
}
