package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/term"

	"teamroom/internal/api"
	"teamroom/room"
)

// askAboutSpace asks a person who types `say '#eng' hello` whether they meant --space eng. After a yes it sets
// that flag, and returns the words without the name. A script is never asked, and its words stay as they are.
func (a *app) askAboutSpace(ctx context.Context, binding *api.Binding, words []string) ([]string, error) {
	name, others := cutSpaceWord(words, len(binding.Args)-1)
	if name == "" || !binding.NamesSpaceByFlag() || !a.isTypedByHand() {
		return words, nil
	}
	spaces, err := api.SpaceList.List(ctx, a.client(), api.None{})
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(spaces, func(space api.Space) bool { return room.SameName(name, space.Name) })
	if index < 0 {
		return words, nil
	}
	space := spaces[index].Name
	answer, err := a.ask(ctx, fmt.Sprintf("Did you mean the space #%s (--space %[1]s)? Answer n to send it as text. [Y/n]", space))
	switch {
	case err != nil:
		return nil, errDeclined
	case answer == "" || answer == "y" || answer == "yes":
		return others, binding.Flags.Set("space", space)
	case answer == "n" || answer == "no":
		return words, nil
	}
	return nil, errDeclined
}

// isTypedByHand reports whether a person seems to have typed the command. A script
// that is run from a terminal shows itself by taking the output, or by --json or --yes.
func (a *app) isTypedByHand() bool {
	isTerminal := term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stdout.Fd()) && term.IsTerminal(os.Stderr.Fd())
	return isTerminal && !a.json && !a.answers.Yes && len(a.answers.Confirmed) == 0
}

// cutSpaceWord takes a #name from the start of the first word, or of the one at which the command's last argument begins.
func cutSpaceWord(words []string, lastArg int) (name string, others []string) {
	for _, at := range []int{0, lastArg} {
		if at < 0 || at >= len(words) || !strings.HasPrefix(words[at], "#") {
			continue
		}
		end := strings.IndexFunc(words[at], unicode.IsSpace)
		if end < 0 {
			return words[at], slices.Concat(words[:at], words[at+1:])
		}
		rest := strings.TrimLeftFunc(words[at][end:], unicode.IsSpace)
		return words[at][:end], slices.Concat(words[:at], []string{rest}, words[at+1:])
	}
	return "", words
}
