package agents

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
)

// What a turn says and shows is masked before it is cut or sent. A file that
// has a secret is held in its worktree (worktree/secrets.go) until its owner releases it.

// Secrets knows the keys and passwords in the daemon's environment, which agents inherit.
func (m *Machine) Secrets() text.Secrets {
	const minEndpointKey = 12
	var secrets text.Secrets
	keyless := m.Keyless()
	for _, variable := range m.env {
		secrets = secrets.Learn(variable)
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minEndpointKey && keyless.Get(name) == "" && !strings.Contains(value, "\n") {
			secrets = secrets.With(value)
		}
	}
	return secrets
}

// Secrets knows those that the turn has come across.
func (i *Inside) Secrets() text.Secrets { return i.turn.secrets() }

func (t *turn) secrets() text.Secrets { return t.wordsNow().secrets }

// learn has the turn mask the secrets that a text has, wherever they come again.
func (t *turn) learn(seen string) {
	found := text.Distinctive(seen)
	if len(found) > 0 {
		t.agents.machine.update(func() { t.words.secrets = t.words.secrets.With(found...) })
	}
}

// secretsOf knows the secrets of the files such as .env that a desk's tree began its last turn with. Only the
// owner's own turn knows the machine's too: others could guess one letter by letter, by seeing what is masked.
func (a *Agents) secretsOf(at desk) text.Secrets {
	var secrets text.Secrets
	if at.Kind == driver.Yours {
		secrets = a.machine.Secrets()
	}
	for _, content := range at.Tree.Files().KeyFiles(at.Given, at.Before) {
		secrets = secrets.Learn(content)
	}
	return secrets
}

// loadSecrets gives the turn those of its desk, before its agent starts.
func (t *turn) loadSecrets() error {
	at, err := t.deskNow()
	if err != nil {
		return err
	}
	secrets := t.agents.secretsOf(at)
	t.agents.machine.update(func() { t.words.secrets = secrets })
	return nil
}

// mask returns words that are fit for the room. The owner's log gets any that were not.
func (t *turn) mask(words string) string {
	masked := t.secrets().Mask(words)
	if masked != words {
		t.logf("Masked for the room: %s", words)
	}
	return masked
}

var (
	diffStart = regexp.MustCompile(`^diff --git .* "?b/(.*?)"?\n`)
	// settingValue is what follows the name in a line of a file such as .env.
	settingValue = regexp.MustCompile(`^([-+ ][^=\n]*=).+`)
)

// maskDiff masks the secrets in a diff. Its removed and unchanged lines can have those
// that the project already has, and it goes to people who may not have the project.
func maskDiff(secrets text.Secrets, diff string) string {
	var masked strings.Builder
	inKeyFile := false
	for line := range strings.Lines(secrets.MaskFile(diff)) {
		if strings.HasPrefix(line, "diff --git ") {
			inKeyFile = blob.IsKeyFile(diffStart.ReplaceAllString(line, "$1"))
		}
		// An .envrc is a script, which a reviewer must be able to read.
		if inKeyFile && !strings.ContainsAny(line, "$`;|") {
			line = settingValue.ReplaceAllString(line, "${1}"+text.Masked)
		}
		masked.WriteString(line)
	}
	return masked.String()
}

// releaseTime is how long a task waits for its owner to release its held files.
const releaseTime = 5 * time.Minute

// askToRelease reports whether the owner releases a task's held files. A task
// has no later turn, so its owner is asked before its commit is passed on.
func (t *turn) askToRelease(ctx context.Context, tree worktree.Tree, held []string) bool {
	ctx, cancel := context.WithTimeout(ctx, releaseTime)
	defer cancel()
	if ctx.Err() != nil {
		return false
	}
	detail := fmt.Sprintf("%s\n\nThey are in %s. Once released, they go to everyone in the space.", strings.Join(held, "\n"), tree.Dir)
	return t.Permit(ctx, driver.Permission{Tool: "held files", Title: "Release files that may have secrets", Detail: detail}) == nil
}

// noteHeld says under the answer which files are held, and how they are released.
func (t *turn) noteHeld(held []string) {
	t.notePaths("Held in the worktree and not committed, as they may have secrets", held)
	if len(held) > 0 && !t.apart() {
		t.footnote += fmt.Sprintf("\n%s can release one with `teamroom files %s --release PATH`.", t.agents.store.Me().Handle, t.Ask.Root().Short())
	}
}

// Held commits what the owner has changed by hand, and returns the files that are then held for their secrets.
func (w Work) Held(ctx context.Context) ([]string, error) {
	release, err := w.at.agents.machine.hold(w.at.desk())
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := w.commit(ctx)
	return report.Held, err
}

// LastHeld returns the files that the newest commit held.
func (w Work) LastHeld() []string { return w.desk.Held }

// Release commits a held file. It returns the branch's diff and bundle, for the thread.
func (w Work) Release(ctx context.Context, path string) ([]room.File, error) {
	a := w.at.agents
	release, err := a.machine.hold(w.at.desk())
	if err != nil {
		return nil, err
	}
	defer release()
	if _, err := w.commit(ctx, path); err != nil {
		return nil, err
	}
	if err := worktree.Verify(ctx, a.machine.git, w.Project, w.Base, w.Tip(ctx, a.machine.git)); err != nil {
		return nil, fmt.Errorf("it is committed, but the branch is not posted: %w", err)
	}
	diff, err := a.DiffOf(ctx, w.Tree)
	if err != nil {
		return nil, fmt.Errorf("it is committed, but the diff is not posted: %w", err)
	}
	bundle, err := a.Pack(ctx, w.Tree, w.Base)
	if err != nil {
		return nil, fmt.Errorf("it is committed, but the branch is not posted: %w", err)
	}
	return []room.File{diff, bundle}, nil
}
