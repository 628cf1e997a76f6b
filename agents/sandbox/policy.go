// Package sandbox holds the commands of a lent turn to an allow-list.
//
// A Policy says what they may read and write. A Box enforces it round any
// command: with bubblewrap on Linux, and Seatbelt on macOS. A command in a Box has
// no network but a proxy in the daemon, which asks for each host. Claude Code
// has a sandbox of its own, which its driver sets up from the same Policy.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/paths"
	"teamroom/internal/base/proc"
)

// Policy is what a command may reach. A path that it does not name does not exist
// for the command. Where paths lie within one another, the innermost decides.
type Policy struct {
	Read, Write []string
	// ReadOnly is paths within Write that cannot be changed.
	ReadOnly []string
	// Hidden is paths that stay hidden even within Read.
	Hidden []string
	// Localhost opens, on macOS, the machine's own localhost and its certificate service. On Linux a command has a localhost of its own.
	Localhost bool
	// PublicHosts says that commands reach public hosts unasked. A Box sets it from its gate.
	PublicHosts bool
	// Env is all of a command's variables.
	Env proc.Env
	// Space names the space whose commands these are, for advice on how to allow more.
	Space string
}

// SystemFolders is what any program needs, on Linux and on macOS.
var SystemFolders = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/sys", "/nix/store", "/snap",
	"/System", "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Apple", "/Applications/Xcode.app",
	"/private/etc", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select",
}

// dataVolume is where macOS has all of its users' files a second time, by no link.
const dataVolume = "/System/Volumes/Data"

// Access is what a command may do with a path.
type Access int

// The kinds of access. Of two rules for one path, the later kind holds.
const (
	None Access = iota
	Readable
	Writable
	// protected is readable, within something writable.
	protected
)

// Rule gives a path, and all within it, an access.
type Rule struct {
	Path   string
	Access Access
}

// Rules returns the policy as rules for paths that exist, without links, each after
// the rules of the folders around it. One that would change nothing is left out.
func (p Policy) Rules() []Rule {
	var all []Rule
	hidden := append(slices.Clone(p.Hidden), dataVolume)
	readable := slices.Concat(SystemFolders, p.Read)
	for access, named := range [][]string{None: hidden, Readable: readable, Writable: p.Write, protected: p.ReadOnly} {
		for _, path := range named {
			resolved, err := filepath.EvalSymlinks(path)
			if err == nil && filepath.IsAbs(resolved) && !p.redirected(path, resolved) {
				all = append(all, Rule{resolved, Access(access)})
			}
		}
	}
	slices.SortFunc(all, func(a, b Rule) int { return cmp.Or(strings.Compare(a.Path, b.Path), int(b.Access-a.Access)) })
	all = slices.CompactFunc(all, func(a, b Rule) bool { return a.Path == b.Path })
	var rules []Rule
	for _, rule := range all {
		if rule.Access == protected {
			rule.Access = Readable
		}
		if AccessTo(rules, rule.Path) != rule.Access {
			rules = append(rules, rule)
		}
	}
	return rules
}

// redirected reports whether a path lies where commands write, and leads out of there.
// An earlier command could have made that link, so that its target would be shown in its place.
func (p Policy) redirected(path, resolved string) bool {
	return slices.ContainsFunc(p.Write, func(folder string) bool {
		target, err := filepath.EvalSymlinks(folder)
		return path != folder && Within(folder, path) && (err != nil || !Within(target, resolved))
	})
}

// AccessTo returns what some of a policy's Rules let a command do with a path.
func AccessTo(rules []Rule, path string) Access { return RuleFor(rules, path).Access }

// RuleFor returns the one of some Rules that decides for a path. If there is none, its access is None.
func RuleFor(rules []Rule, path string) Rule {
	for _, rule := range slices.Backward(rules) {
		if Within(rule.Path, path) {
			return rule
		}
	}
	return Rule{}
}

// RuleForTyped is RuleFor for a path that an agent has typed, and that is opened outside the sandbox. Such a path may spell
// a hidden place otherwise than its rule does, and still name it.
func RuleForTyped(rules []Rule, path string) Rule {
	nearest := RuleFor(rules, path)
	for _, rule := range rules {
		if rule.Access == None && Within(nearest.Path, rule.Path) && paths.MayBeWithin(rule.Path, path) {
			return rule
		}
	}
	return nearest
}

// Within reports whether a path is a folder, or lies in it.
func Within(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
