package git

import (
	"cmp"
	"strconv"

	"teamroom/internal/base/lazyregexp"
)

// Filter is a program, such as Git LFS or git-crypt, that converts files between
// the form in a work tree and the form that git stores. Clean stores a file and
// Smudge restores it. Process, if set, does both.
type Filter struct {
	Name                   string
	Clean, Smudge, Process string
	Required               bool
}

var lfsCommand = lazyregexp.New(`^(/\S*/)?git[- ]lfs (clean|smudge|filter-process)\b`)

// IsLFS reports whether the filter is Git LFS.
func (f Filter) IsLFS() bool { return lfsCommand.MatchString(cmp.Or(f.Process, f.Clean)) }

// Filters returns the filters that some settings define, by name. Git LFS is
// left out if the settings look for it on the PATH, and it is not there.
func (r Runner) Filters(config Config) map[string]Filter {
	filters := map[string]Filter{}
	for _, name := range config.Subsections("filter") {
		key := "filter." + name + "."
		f := Filter{Name: name, Clean: config[key+"clean"], Smudge: config[key+"smudge"], Process: config[key+"process"], Required: config.Bool(key + "required")}
		if f.Clean+f.Smudge+f.Process == "" || r.lacksLFS(f) {
			continue
		}
		filters[name] = f
	}
	return filters
}

func (r Runner) lacksLFS(f Filter) bool {
	command := lfsCommand.FindStringSubmatch(cmp.Or(f.Process, f.Clean))
	if command == nil {
		return false
	}
	_, found := r.env.Find(command[1] + "git-lfs")
	return !found
}

// These are put before a filter's command.
const (
	enterCheckout = `cd "$TEAMROOM_FILTER_DIR" || exit; `
	// Git LFS looks for the file in its work tree, and reads only 1,024 bytes of its input if it
	// finds a smaller file there. So its work tree has the checkout's .lfsconfig and nothing else.
	enterLFSFolder = `cd "$TEAMROOM_FILTER_GIT_DIR" && command -p mkdir -p teamroom-lfs && cd teamroom-lfs || exit; ` +
		`[ -L .lfsconfig ] || command -p ln -sf "$TEAMROOM_FILTER_DIR/.lfsconfig" .lfsconfig; `
	useGitDir = `export GIT_DIR="$TEAMROOM_FILTER_GIT_DIR" GIT_WORK_TREE="$PWD"; unset GIT_INDEX_FILE; `
)

// Filtering returns a runner that runs a filter. Whichever tree git works on,
// the filter runs in a trusted checkout, and so finds its scripts, keys and
// settings there.
func (r Runner) Filtering(checkout Repo, f Filter) Runner {
	prefix := enterCheckout + useGitDir
	if f.IsLFS() {
		prefix = enterLFSFolder + useGitDir
	}
	key := "filter." + f.Name + "."
	for kind, command := range map[string]string{"clean": f.Clean, "smudge": f.Smudge, "process": f.Process} {
		if command != "" {
			r = r.WithSetting(key+kind, prefix+command)
		}
	}
	r = r.WithSetting(key+"required", strconv.FormatBool(f.Required))
	return r.WithEnv("TEAMROOM_FILTER_DIR="+checkout.Dir, "TEAMROOM_FILTER_GIT_DIR="+checkout.GitDir)
}
