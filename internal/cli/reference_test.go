package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/lab/golden"
)

func TestTheReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		defer func() {
			for _, sub := range cmd.Commands() {
				describe(sub)
			}
		}()
		name := strings.TrimPrefix(cmd.CommandPath(), "teamroom ")
		if cmd.HasSubCommands() && api.Find(name) == nil {
			return
		}
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks help or an example of itself", cmd.CommandPath())
		}
		fmt.Fprintf(&page, "\n### %s%s\n\n%s.", name, strings.TrimPrefix(cmd.Use, cmd.Name()), cmd.Short)
		if d := api.Find(name); d != nil && d.Describe().Slash != "" {
			fmt.Fprintf(&page, " In the message box: `/%s`.", d.Describe().Slash)
		}
		fmt.Fprintf(&page, "\n\n```\n%s%s\n```\n", cmd.LocalNonPersistentFlags().FlagUsages(), cmd.Example)
	}
	describe((&app{}).root("help"))
	golden.Tail(t, "../../docs/commands.md", page.String())
}
