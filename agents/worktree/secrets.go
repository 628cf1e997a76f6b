package worktree

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room/blob"
)

// A file that would bring a secret into the project is held: it stays in the tree,
// and is in no commit of the branch. So no diff, bundle, push or landing has it.

const (
	// maxScanned is the largest file whose content is looked at, and about the most that is in memory at once.
	maxScanned = 64 << 20
	// maxLookedUp is the most secrets that the project is searched for. Any more count as new.
	maxLookedUp = 1000
)

// squashIfSecret takes commits off the branch if one of them has a secret, even one
// that a later commit removed. Their files stay staged. It returns the branch's commit.
func (c *committer) squashIfSecret(ctx context.Context, tip string) (string, error) {
	since := c.start.Commit
	if c.start.Checked != "" && Within(ctx, c.g, c.files.Repo, c.start.Checked, tip) {
		since = c.start.Checked
	}
	if err := c.forgetSecretMerge(ctx, tip); err != nil {
		return "", err
	}
	if since == "" || since == tip {
		return tip, nil
	}
	found, err := c.scanner.historyHasSecret(ctx, tip, since)
	if err != nil || !found {
		return tip, err
	}
	c.report.SquashedSecret = true
	return since, c.squash(ctx, tip, since)
}

// forgetSecretMerge makes a merge that is under way a plain change, if the commits that it brings have a secret.
func (c *committer) forgetSecretMerge(ctx context.Context, tip string) error {
	merging, err := resolve(ctx, c.g, c.files.Repo, "MERGE_HEAD")
	if err != nil || merging == "" {
		return err
	}
	found, err := c.scanner.historyHasSecret(ctx, merging, tip)
	if err != nil || !found {
		return err
	}
	c.report.SquashedSecret = true
	_, err = c.g.Run(ctx, c.files.Repo, "merge", "--quit")
	return err
}

// holdSecrets takes the files that bring a secret out of the index, and reports them.
func (c *committer) holdSecrets(ctx context.Context, tip string) error {
	staged, err := c.filters.runner(c.g).Run(ctx, c.files.Repo, "write-tree")
	if err != nil {
		return err
	}
	edits, err := diffTree(ctx, c.g, c.files.Repo, tip, staged)
	if err != nil {
		return err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return slices.Contains(c.start.Released, e.path) })
	held, err := c.scanner.secretPaths(ctx, edits, tip)
	if err != nil {
		return err
	}
	entries := map[string]entry{}
	for _, e := range edits {
		if held[e.path] {
			entries[e.path] = e.old
			c.report.Held = append(c.report.Held, e.path)
		}
	}
	return setEntries(ctx, c.g, c.files.Repo, entries)
}

// secretScanner finds the secrets that commits and edits would bring into the project. It changes nothing.
type secretScanner struct {
	g       git.Runner
	files   Files
	filters filters
	secrets text.Secrets
}

// historyHasSecret reports whether the commits from since to tip bring a secret, in a file or in a message.
func (s secretScanner) historyHasSecret(ctx context.Context, tip, since string) (bool, error) {
	owners, err := resolve(ctx, s.g, s.files.Project, "HEAD")
	if err != nil {
		return false, err
	}
	g := s.g.WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	messages, err := g.Run(ctx, s.files.Repo, "rev-list", "--format=%B", "--ignore-missing", tip, "--not", since, owners, "--remotes", "--")
	if err != nil {
		return false, err
	}
	if len(s.secrets.InFile(messages)) > 0 {
		return true, nil
	}
	edits, err := editsIn(ctx, g, s.files.Repo, tip, since, owners, "--remotes")
	if err != nil {
		return false, err
	}
	paths, err := s.secretPaths(ctx, edits, since)
	return len(paths) > 0, err
}

// secretPaths returns the paths at which some edits bring a secret that is neither in a commit nor in the owner's HEAD.
func (s secretScanner) secretPaths(ctx context.Context, edits []edit, commit string) (map[string]bool, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !e.new.isFile() || e.new.id == e.old.id })
	if len(edits) == 0 {
		return nil, nil
	}
	project := []string{commit}
	owners, err := resolve(ctx, s.g, s.files.Project, "HEAD")
	if err != nil {
		return nil, err
	}
	if owners != commit && Has(ctx, s.g, s.files.Repo, owners) {
		project = append(project, owners)
	}
	held, err := s.newKeyFiles(ctx, edits, project)
	if err != nil {
		return nil, err
	}
	pathsOfSecret := map[string][]string{}
	err = s.eachContent(ctx, edits, func(e edit, content string) {
		for _, secret := range s.secrets.InFile(content) {
			pathsOfSecret[secret] = append(pathsOfSecret[secret], e.path)
		}
	})
	if err != nil {
		return nil, err
	}
	old, err := s.alreadyIn(ctx, project, slices.Sorted(maps.Keys(pathsOfSecret)))
	if err != nil {
		return nil, err
	}
	for secret, paths := range pathsOfSecret {
		if strings.Contains(old, secret) {
			continue
		}
		for _, path := range paths {
			held[path] = true
		}
	}
	return held, nil
}

// newKeyFiles returns the added files that have a key file's name, such as .env.local. It passes
// over one that is stored encrypted, and one that some commits have at that path or with that content.
func (s secretScanner) newKeyFiles(ctx context.Context, edits []edit, commits []string) (map[string]bool, error) {
	found := map[string]bool{}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.old.isFile() || !blob.IsKeyFile(e.path) })
	if len(edits) == 0 {
		return found, nil
	}
	filterOf, err := s.filters.ofPaths(ctx, s.g, s.files.Project, pathsOf(edits))
	if err != nil {
		return nil, err
	}
	paths, ids := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		lines, err := s.g.List(ctx, s.files.Repo, "ls-tree", "-r", "-z", commit)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			fields, path, _ := strings.Cut(line, "\t")
			paths[path], ids[strings.Fields(fields)[2]] = true, true
		}
	}
	for _, e := range edits {
		encrypted := filterOf[e.path] != "" && mayDecrypt(s.filters.byName[filterOf[e.path]])
		if !encrypted && !paths[e.path] && !ids[e.new.id] {
			found[e.path] = true
		}
	}
	return found, nil
}

// alreadyIn returns those of some secrets that the files of some commits have, as lines.
func (s secretScanner) alreadyIn(ctx context.Context, commits, secrets []string) (string, error) {
	if len(secrets) == 0 {
		return "", nil
	}
	patterns := strings.NewReader(strings.Join(secrets[:min(len(secrets), maxLookedUp)], "\n") + "\n")
	args := []string{"grep", "--fixed-strings", "--text", "--only-matching", "-h", "--no-color", "--no-line-number", "--no-column", "-f", "-"}
	found, err := s.g.Fed(patterns).Run(ctx, s.files.Repo, slices.Concat(args, commits, []string{"--"})...)
	if git.FoundNothing(err) {
		return "", nil
	}
	return found, err
}

// eachContent gives what each of some edits leaves in its file, as it would be published.
func (s secretScanner) eachContent(ctx context.Context, edits []edit, give func(edit, string)) error {
	sizes, err := s.g.Fed(idsOf(edits)).Run(ctx, s.files.Repo, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	var batch []edit
	var batchSize int
	for i, line := range strings.Split(sizes, "\n") {
		size, err := strconv.Atoi(line)
		if err != nil {
			return fmt.Errorf("cannot read %s: %s", edits[i].path, line)
		}
		if size > maxScanned {
			continue
		}
		if batchSize+size > maxScanned {
			if err := s.readBatch(ctx, batch, give); err != nil {
				return err
			}
			batch, batchSize = nil, 0
		}
		batch, batchSize = append(batch, edits[i]), batchSize+size
	}
	return s.readBatch(ctx, batch, give)
}

func idsOf(edits []edit) io.Reader {
	var ids strings.Builder
	for _, e := range edits {
		ids.WriteString(e.new.id + "\n")
	}
	return strings.NewReader(ids.String())
}

func (s secretScanner) readBatch(ctx context.Context, edits []edit, give func(edit, string)) error {
	out, err := s.g.Fed(idsOf(edits)).Read(ctx, s.files.Repo, math.MaxInt, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	// Each comes as its size and its content, each followed by a line break.
	rest := string(out)
	for _, e := range edits {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil {
			return fmt.Errorf("cannot read %s: %s", e.path, header)
		}
		content := body[:size]
		rest = body[size+1:]
		give(e, content)
		if strings.HasPrefix(content, pointerStart) {
			// A push sends what an LFS pointer stands for.
			give(e, s.files.readSmallFile(e.path, maxScanned))
		}
	}
	return nil
}

// readSmallFile returns an ordinary file of the tree that has at most some bytes, or else "".
func (w Files) readSmallFile(name string, most int64) string {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > most {
		return ""
	}
	content, err := io.ReadAll(io.LimitReader(file, most))
	if err != nil {
		return ""
	}
	return string(content)
}

// WithUntracked returns some entries of Loose, and those that some paths have if they are untracked.
func WithUntracked(keys, paths []string) []string {
	all := slices.Clone(keys)
	for _, path := range paths {
		all = append(all, looseKey(untracked, path))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// maxKeyFile is the largest file that KeyFiles reads.
const maxKeyFile = 64 << 10

// KeyFiles returns the contents of those loose files that have a key file's name, such as the .env that the tree was given.
func (w Files) KeyFiles(loose ...Loose) []string {
	var contents []string
	for _, files := range loose {
		for key := range files {
			_, path := splitLooseKey(key)
			if blob.IsKeyFile(path) {
				contents = append(contents, w.readSmallFile(path, maxKeyFile))
			}
		}
	}
	return contents
}
