package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// runAsking runs a command. On a terminal it asks each of the command's
// questions in turn, and runs it again after each yes.
func (a *app) runAsking(ctx context.Context, client api.Client, run func(api.Client) error) error {
	client.AtTerminal = term.IsTerminal(os.Stdin.Fd()) && term.IsTerminal(os.Stderr.Fd())
	for {
		err := run(client)
		question, asks := errors.AsType[api.Question](err)
		if !asks || !client.AtTerminal {
			return err
		}
		if err := a.confirm(ctx, question); err != nil {
			return err
		}
		client.Answers = question.Agreeing
	}
}

// confirm asks a command's question.
func (a *app) confirm(ctx context.Context, question api.Question) error {
	answer, err := a.ask(ctx, question.Text+" [y/N]")
	if err != nil || answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

var errDeclined = errors.New("nothing was changed")

// ask returns the line that is typed after a question, trimmed and in lower case.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(a.stderr, text.Clean(question), " ")
	line, err := patiently(ctx, func() ([]byte, error) { return bufio.NewReader(a.stdin).ReadBytes('\n') })
	return strings.ToLower(strings.TrimSpace(string(line))), err
}

// secret reads one from the terminal without showing it, or else from standard input.
func (a *app) secret(ctx context.Context, prompt string) (string, error) {
	state, notTerminal := term.GetState(os.Stdin.Fd())
	if notTerminal != nil {
		return a.readText(ctx)
	}
	defer func() { _ = term.Restore(os.Stdin.Fd(), state); fmt.Fprintln(a.stderr) }() // after Ctrl+C too
	fmt.Fprint(a.stderr, prompt, ", which is not shown: ")
	raw, err := patiently(ctx, func() ([]byte, error) { return term.ReadPassword(os.Stdin.Fd()) })
	return string(raw), err
}

// patiently waits for a read, which a signal does not interrupt.
func patiently(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var raw []byte
	done := make(chan error, 1)
	go func() {
		var err error
		raw, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		return raw, err
	}
}

// readText reads standard input, less the line break that ends it. It stops at
// the limit, so an endless pipe is refused at once.
func (a *app) readText(ctx context.Context) (string, error) {
	raw, err := patiently(ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(transform.NewReader(a.stdin, xunicode.BOMOverride(transform.Nop)), room.MaxText+3))
	})
	words := strings.TrimSuffix(strings.TrimSuffix(string(raw), "\n"), "\r")
	if len(words) > room.MaxText {
		return "", room.ErrTooLong
	}
	return words, err
}
