package worktree

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// A turn's commits are not signed as they are made, since the owner's key may
// need a passphrase or a touch, and vouches for work that they have not yet seen.
// They are written again, signed, when the owner lands or pushes them.

// signedRefs map a commit, by name, to its signed copy, so that it is signed only once.
const signedRefs = "refs/teamroom/signed/"

// signer signs the new commits of a repository, if its settings ask for that, and those of its submodules.
type signer struct {
	g      git.Runner
	repo   git.Repo
	wanted bool
	// settled is arguments for `git rev-list` that name the history which must not change.
	settled []string
	// onlyBy, if set, is the one committer's address whose commits are signed.
	onlyBy     string
	submodules map[string]*signer
	copies     map[string]string
}

// newSigner returns one for the commits from base to tip, or nil if no settings ask for signatures.
func newSigner(ctx context.Context, g git.Runner, repo git.Repo, base, tip string) (*signer, error) {
	config, err := g.Config(ctx, repo)
	if err != nil {
		return nil, err
	}
	s := &signer{g: g, repo: repo, wanted: config.Bool("commit.gpgsign"), settled: []string{base, "HEAD", "--remotes"}, submodules: map[string]*signer{}}
	edits, err := diffTree(ctx, g, repo, base, tip)
	if err != nil {
		return nil, err
	}
	moves, err := submoduleMoves(ctx, g, repo, tip, edits)
	if err != nil {
		return nil, err
	}
	for _, move := range moves {
		if err := s.addSubmodule(ctx, move); err != nil {
			return nil, err
		}
	}
	if !s.wanted && len(s.submodules) == 0 {
		return nil, nil
	}
	return s, s.loadCopies(ctx)
}

func (s *signer) addSubmodule(ctx context.Context, move submoduleMove) error {
	if !move.isKnown || !Has(ctx, s.g, move.checkout, move.old.id) {
		return nil
	}
	sub, err := newSigner(ctx, s.g, move.checkout, move.old.id, move.new.id)
	if err != nil || sub == nil {
		return err
	}
	// The agent may have fetched others' commits, which must keep their ids.
	committer, err := s.g.Run(ctx, move.checkout, "var", "GIT_COMMITTER_IDENT")
	sub.onlyBy = parseIdentity(committer).email
	sub.settled = append(sub.settled, "--branches", "--tags")
	s.submodules[move.path] = sub
	return err
}

func (s *signer) loadCopies(ctx context.Context) error {
	out, err := s.g.Run(ctx, s.repo, "for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", signedRefs)
	s.copies = map[string]string{}
	for pair := range slices.Chunk(strings.Fields(out), 2) {
		s.copies[pair[0]] = pair[1]
	}
	return err
}

// sign returns a commit with the same work as tip, whose new history is signed.
func (s *signer) sign(ctx context.Context, tip string) (string, error) {
	out, err := s.g.Run(ctx, s.repo, slices.Concat([]string{"rev-list", tip, "--not"}, s.settled, []string{"--"})...)
	if err != nil {
		return "", err
	}
	return s.copyOf(ctx, tip, strings.Fields(out))
}

// signAndKeep is sign, and keeps the result for the next time that tip is signed.
func (s *signer) signAndKeep(ctx context.Context, tip string) (string, error) {
	signed, err := s.sign(ctx, tip)
	if err != nil || signed == tip {
		return signed, err
	}
	_, err = s.g.Run(ctx, s.repo, "update-ref", signedRefs+tip, signed)
	return signed, err
}

func (s *signer) copyOf(ctx context.Context, id string, unsettled []string) (string, error) {
	done, found := s.copies[id]
	if found {
		return done, nil
	}
	if !slices.Contains(unsettled, id) {
		return id, nil
	}
	old, err := readCommit(ctx, s.g, s.repo, id)
	if err != nil {
		return "", err
	}
	c := old
	c.parents = make([]string, len(old.parents))
	for i, parent := range old.parents {
		c.parents[i], err = s.copyOf(ctx, parent, unsettled)
		if err != nil {
			return "", err
		}
	}
	c.tree, err = s.signSubmodules(ctx, old.tree)
	if err != nil {
		return "", err
	}
	lacksSignature := s.wanted && !old.signed && (s.onlyBy == "" || s.onlyBy == old.committer.email)
	result := id
	if lacksSignature || c.tree != old.tree || !slices.Equal(c.parents, old.parents) {
		result, err = s.write(ctx, c)
		if err != nil {
			return "", err
		}
	}
	s.copies[id] = result
	return result, nil
}

// signSubmodules returns a tree object whose submodules point at signed commits.
func (s *signer) signSubmodules(ctx context.Context, tree string) (string, error) {
	entries := map[string]entry{}
	for folder, sub := range s.submodules {
		link, err := resolve(ctx, s.g, s.repo, tree+":"+folder)
		if err != nil {
			return "", err
		}
		if !Has(ctx, s.g, sub.repo, link) {
			continue
		}
		signed, err := sub.signAndKeep(ctx, link)
		if err != nil {
			return "", err
		}
		if signed != link {
			entries[folder] = entry{modeSubmodule, signed}
		}
	}
	if len(entries) == 0 {
		return tree, nil
	}
	var result string
	err := withIndexOf(ctx, s.g, s.repo, tree, func(g git.Runner) (err error) {
		if err := setEntries(ctx, g, s.repo, entries); err != nil {
			return err
		}
		result, err = g.Run(ctx, s.repo, "write-tree")
		return err
	})
	return result, err
}

// write makes a commit that keeps its author, and has the owner as its committer.
func (s *signer) write(ctx context.Context, c commitObject) (string, error) {
	args := []string{"commit-tree", c.tree}
	for _, parent := range c.parents {
		args = append(args, "-p", parent)
	}
	if s.wanted {
		args = append(args, "--gpg-sign")
	}
	g := s.g.WithEnv("GIT_AUTHOR_NAME="+c.author.name, "GIT_AUTHOR_EMAIL="+c.author.email, "GIT_AUTHOR_DATE=@"+c.author.date)
	id, err := g.WithSetting("i18n.commitEncoding", c.encoding).Fed(strings.NewReader(c.message)).Run(ctx, s.repo, args...)
	if err != nil {
		return "", fmt.Errorf("your git settings ask for signed commits, and signing failed; unlock your key and try again: %w", err)
	}
	return id, nil
}

// commitObject is a commit as git stores it.
type commitObject struct {
	tree              string
	parents           []string
	author, committer identity
	encoding, message string
	signed            bool
}

type identity struct{ name, email, date string }

// parseIdentity reads `NAME <EMAIL> SECONDS ZONE`.
func parseIdentity(line string) identity {
	name, rest, _ := strings.Cut(line, "<")
	email, date, _ := strings.Cut(rest, ">")
	return identity{name: strings.TrimSpace(name), email: email, date: strings.TrimSpace(date)}
}

func readCommit(ctx context.Context, g git.Runner, repo git.Repo, id string) (commitObject, error) {
	raw, err := g.Read(ctx, repo, math.MaxInt, "cat-file", "commit", id)
	if err != nil {
		return commitObject{}, err
	}
	header, message, _ := strings.Cut(string(raw), "\n\n")
	c := commitObject{encoding: "UTF-8", message: message}
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch key {
		case "tree":
			c.tree = value
		case "parent":
			c.parents = append(c.parents, value)
		case "author":
			c.author = parseIdentity(value)
		case "committer":
			c.committer = parseIdentity(value)
		case "encoding":
			c.encoding = value
		case "gpgsig", "gpgsig-sha256":
			c.signed = true
		}
	}
	return c, nil
}

// signBranch signs the branch's commits as the owner's settings ask, and returns the result.
// A branch with a tree is moved there. One without keeps its ids, which other machines know it by.
func (r release) signBranch(ctx context.Context, g git.Runner, tip string) (string, error) {
	s, err := newSigner(ctx, g, r.files.Project, r.base, tip)
	if err != nil || s == nil {
		return tip, err
	}
	if r.files.isBare() {
		return s.signAndKeep(ctx, tip)
	}
	signed, err := s.sign(ctx, tip)
	if err != nil || signed == tip {
		return signed, err
	}
	if _, err := g.Run(ctx, r.files.Project, "update-ref", refOf(r.branch), signed, tip); err != nil {
		return "", err
	}
	if !exists(r.files.GitDir) {
		return signed, nil
	}
	return signed, adoptSigned(ctx, g, r.files, tip, signed)
}

// adoptSigned points the tree's index and submodules at the signed copies of their commits. No file changes.
func adoptSigned(ctx context.Context, g git.Runner, files Files, unsigned, signed string) error {
	edits, err := diffTree(ctx, g, files.Project, unsigned, signed)
	if err != nil || len(edits) == 0 {
		return err
	}
	submodules, err := files.filledSubmodules(ctx, g)
	if err != nil {
		return err
	}
	entries := map[string]entry{}
	for _, e := range edits {
		entries[e.path] = e.new
		sub, filled := submodules[e.path]
		if !filled {
			continue
		}
		if err := save(ctx, g, sub.Project, sub.Repo, e.new.id); err != nil {
			return err
		}
		if _, err := g.Run(ctx, sub.Repo, "update-ref", "HEAD", e.new.id, e.old.id); err != nil {
			return err
		}
		if err := sub.markRecorded(ctx, g); err != nil {
			return err
		}
		if err := adoptSigned(ctx, g, sub.Files, e.old.id, e.new.id); err != nil {
			return err
		}
	}
	return setEntries(ctx, g, files.Repo, entries)
}
