package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
)

// group is a command that only holds others.
func group(name, help string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: help, Args: onlySubcommands,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return api.UsageError("missing a subcommand: one of " + strings.Join(subcommandNames(cmd), ", "))
		},
	}
}

// add makes a subcommand of a definition.
func (a *app) add(parent *cobra.Command, d api.Definition) {
	spec := d.Describe()
	name := spec.Name
	if first, second, nested := strings.Cut(name, " "); nested {
		found, _, err := parent.Find([]string{first})
		if err != nil || found == parent {
			found = group(first, api.Groups[first])
			parent.AddCommand(found)
		}
		parent, name = found, second
	}
	cmd := &cobra.Command{Short: spec.Help, Example: "  " + strings.ReplaceAll(spec.Example, "\n", "\n  ")}
	binding := d.Bind(cmd.Flags())
	cmd.Use = strings.TrimSpace(name + " " + binding.Usage())
	cmd.Args = func(cmd *cobra.Command, words []string) error {
		if cmd.HasSubCommands() && len(binding.Args) == 0 {
			return onlySubcommands(cmd, words)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		err := a.run(cmd.Context(), spec, binding, words)
		if err == nil && spec.Name == api.InstallService.Name {
			return a.handOver(cmd.Context())
		}
		return err
	}
	cmd.ValidArgsFunction = func(cmd *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completer(binding.Of(len(words)))(cmd, words, typed)
	}
	for flag, of := range binding.FlagOf {
		_ = cmd.RegisterFlagCompletionFunc(flag, a.completer(of))
	}
	parent.AddCommand(cmd)
}

// completionTime is how long a Tab may hold up the shell.
const completionTime = 5 * time.Second

// completer asks a running daemon for names. A Tab never starts one.
func (a *app) completer(of api.Subject) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case of == api.OfFolder:
			return nil, cobra.ShellCompDirectiveFilterDirs
		case of == api.OfFile:
			return nil, cobra.ShellCompDirectiveDefault
		case of.Choices() != nil:
			return of.Choices(), cobra.ShellCompDirectiveNoFileComp
		}
		client := a.client()
		client.NoStart, client.Hint, client.Build = true, nil, api.Build{}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
		defer cancel()
		names, err := api.Complete.List(ctx, client, api.CompleteInput{Of: of, Typed: typed})
		if err != nil {
			cobra.CompDebugln(err.Error(), false)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) run(ctx context.Context, spec api.Spec, binding *api.Binding, words []string) error {
	for i := range words {
		words[i] = strings.TrimPrefix(words[i], shieldMark)
	}
	words, err := a.askAboutSpace(ctx, binding, words)
	if err != nil {
		return err
	}
	if n := len(words); n > 0 && n == len(binding.Args) && binding.Args[n-1].Rest() && words[n-1] == "-" {
		if words[n-1], err = a.readText(ctx); err != nil {
			return err
		}
	}
	var table []string
	each := func(row api.Row) (err error) {
		program, launches := row.Effect.(api.LaunchEffect)
		switch {
		case a.json:
			_, err = fmt.Fprintln(a.stdout, inert(string(row.JSON)))
		case launches && term.IsTerminal(os.Stdout.Fd()):
			err = a.become(program.Launch)
		case spec.Table:
			table = append(table, row.Plain)
		case row.Brief != "" && term.IsTerminal(os.Stdout.Fd()):
			_, err = fmt.Fprintln(a.stdout, text.Clean(row.Brief))
		default:
			_, err = fmt.Fprintln(a.stdout, text.Clean(row.Plain))
		}
		return err
	}
	client := a.client()
	if client.Agent, client.Session = a.byHand(); spec.Environ {
		client.Env = a.env
	}
	if spec.Secret != "" && len(words) == len(binding.Args) {
		if client.Secret, err = a.secret(ctx, spec.Secret); err != nil {
			return err
		}
	}
	err = a.runAsking(ctx, client, func(client api.Client) error { return binding.Run(ctx, client, words, each) })
	if len(table) > 0 {
		fmt.Fprintln(a.stdout, text.Table(table))
	}
	return err
}

// inert escapes the controls that JSON allows raw. The value is the same, but a
// terminal that shows it does nothing.
func inert(json string) string {
	var b strings.Builder
	for _, r := range json {
		if r >= utf8.RuneSelf-1 && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
