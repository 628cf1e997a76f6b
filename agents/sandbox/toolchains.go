package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"teamroom/internal/base/paths"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

// runtimes is programs by which one knows that the folder above a bin folder is a whole toolchain.
var runtimes = []string{"go", "node", "python3", "python", "rustc", "java", "ruby", "perl", "php", "swift", "clang", "gcc", "brew", "git"}

// managed is where each version manager keeps its toolchains: a variable that names its
// folder, that folder's usual place under the home, and the parts of it that hold no credential.
var managed = []struct {
	variable, usual string
	parts           []string
}{
	{"NVM_DIR", ".nvm", []string{"versions", "alias", "nvm.sh", "nvm-exec"}},
	{"PYENV_ROOT", ".pyenv", []string{"."}},
	{"RBENV_ROOT", ".rbenv", []string{"."}},
	{"RUSTUP_HOME", ".rustup", []string{"."}},
	{"CARGO_HOME", ".cargo", []string{"bin", "registry"}},
	{"MISE_DATA_DIR", ".local/share/mise", []string{"installs", "shims", "plugins"}},
	{"ASDF_DATA_DIR", ".asdf", []string{"."}},
	{"VOLTA_HOME", ".volta", []string{"bin", "tools", "layout.v4"}},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", []string{"."}},
	{"UV_TOOL_DIR", ".local/share/uv/tools", []string{"."}},
	{"PIPX_HOME", ".local/share/pipx", []string{"venvs", "shared"}},
	{"GOROOT", "", []string{"."}},
	{"JAVA_HOME", "", []string{"."}},
}

var (
	// versionFiles and versionVariables say which version the owner uses.
	versionFiles     = []string{".tool-versions", ".python-version", ".config/uv/.python-version"}
	versionVariables = []string{"PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN", "DEVELOPER_DIR", "SDKROOT"}
	plainVariables   = []string{"HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ"}
	// certificateVariables name a company's certificates, without which no download works there.
	certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}
)

// Toolchains returns a policy that lets commands run the owner's compilers and tools, in the
// owner's versions, and write to a cache of their own. Nothing within a private folder counts as a toolchain.
func Toolchains(owner proc.Env, cache string, private []string) (Policy, error) {
	home := owner.Get("HOME")
	p := Policy{Write: []string{cache}, Hidden: append([]string{home}, private...)}
	p.Env = owner.Only(slices.Concat(plainVariables, versionVariables, certificateVariables)...)
	// Some agents give a command a terminal, at which nobody would end a pager or answer a prompt.
	p.Env = p.Env.With("PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0")
	allowed := func(path string) bool {
		inPrivate := slices.ContainsFunc(private, func(folder string) bool { return paths.MayBeWithin(folder, path) })
		return filepath.IsAbs(path) && !inPrivate && !paths.MayBeWithin(path, home)
	}
	var searched []string
	for _, folder := range filepath.SplitList(owner.Get("PATH")) {
		resolved, err := filepath.EvalSymlinks(folder)
		if err != nil || !allowed(resolved) || slices.Contains(searched, resolved) {
			continue
		}
		searched = append(searched, resolved)
		p.Read = append(p.Read, programsIn(resolved, home)...)
		p.Hidden = append(p.Hidden, dataIn(resolved)...)
	}
	p.Env = p.Env.With("PATH=" + strings.Join(searched, string(filepath.ListSeparator)))

	for _, manager := range managed {
		folder := owner.Get(manager.variable)
		p.Env = p.Env.With(owner.Only(manager.variable)...)
		if folder == "" && manager.usual != "" {
			folder = filepath.Join(home, manager.usual)
		}
		for _, part := range manager.parts {
			p.Read = append(p.Read, filepath.Join(folder, part))
		}
	}
	for _, name := range versionFiles {
		p.Read = append(p.Read, filepath.Join(home, name))
	}
	for _, name := range certificateVariables {
		p.Read = append(p.Read, owner.Get(name))
	}
	p.useCache(owner, cache)
	p.Read = slices.DeleteFunc(p.Read, func(path string) bool { return !allowed(path) })
	for _, folder := range p.Read {
		// npm's global settings, which can hold a registry's token, are within Node's installation.
		for _, pattern := range []string{"etc/npmrc", "node/*/etc/npmrc"} {
			found, _ := fs.Glob(os.DirFS(folder), pattern) // the pattern is well formed
			for _, name := range found {
				p.Hidden = append(p.Hidden, filepath.Join(folder, name))
			}
		}
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return p, err
	}
	return p, p.lendMiseVersions(owner, cache)
}

// programsIn returns what must be readable for the programs of a folder on the PATH to run.
func programsIn(folder, home string) []string {
	paths := []string{toolchainOf(folder, home)}
	if slices.Contains([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, folder) {
		return paths
	}
	entries, _ := os.ReadDir(folder) // one that cannot be listed has no programs for the owner either
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		program, err := filepath.EvalSymlinks(filepath.Join(folder, entry.Name()))
		if err != nil || isFolder(program) {
			continue
		}
		paths = append(paths, Installation(program, home))
	}
	return paths
}

// dataIn returns what a folder on the PATH holds besides programs, as an owner's folder of scripts
// may have an .env file or a repository. A system folder has no such thing.
func dataIn(folder string) []string {
	if slices.ContainsFunc(SystemFolders, func(system string) bool { return Within(system, folder) }) {
		return nil
	}
	var data []string
	entries, _ := os.ReadDir(folder) // a command cannot list it either
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || strings.HasPrefix(entry.Name(), ".") || info.Mode().IsRegular() && info.Mode()&0o111 == 0 {
			data = append(data, filepath.Join(folder, entry.Name()))
		}
	}
	return data
}

// Installation returns all that belongs to a program whose path has no links:
// its npm package, or the toolchain that it is part of, or else the file alone.
func Installation(program, home string) string {
	const modules = "/node_modules/"
	if before, after, found := strings.Cut(program, modules); found {
		packageOrScope, _, _ := strings.Cut(after, "/")
		return before + modules + packageOrScope
	}
	if toolchain := toolchainOf(filepath.Dir(program), home); toolchain != filepath.Dir(program) {
		return toolchain
	}
	return program
}

// toolchainOf returns the toolchain whose bin folder this is, or else the folder itself.
func toolchainOf(folder, home string) string {
	prefix := filepath.Dir(folder)
	// These hold much besides a toolchain, such as cargo's token.
	holdsHome := paths.MayBeWithin(prefix, home) || strings.EqualFold(prefix, filepath.Join(home, ".local"))
	shared := holdsHome || exists(filepath.Join(prefix, ".git")) && !exists(filepath.Join(folder, "brew"))
	hasLibrary := isFolder(filepath.Join(prefix, "lib")) || isFolder(filepath.Join(prefix, "pkg", "tool"))
	hasRuntime := slices.ContainsFunc(runtimes, func(name string) bool { return exists(filepath.Join(folder, name)) })
	if filepath.Base(folder) == "bin" && hasLibrary && hasRuntime && !shared {
		return prefix
	}
	return folder
}

// useCache sends builds and downloads to a cache of their own, as they could poison the owner's.
func (p *Policy) useCache(owner proc.Env, cache string) {
	// Modules that the owner has already are taken from their cache, as if from a proxy.
	firstGoPath, _, _ := strings.Cut(cmp.Or(owner.Get("GOPATH"), filepath.Join(owner.Get("HOME"), "go")), string(filepath.ListSeparator))
	downloads := filepath.Join(cmp.Or(owner.Get("GOMODCACHE"), filepath.Join(firstGoPath, "pkg", "mod")), "cache", "download")
	proxies := owner.Get("GOPROXY")
	if proxies == "" || strings.Contains(proxies, "@") { // an address with a password is not lent
		proxies = "https://proxy.golang.org,direct"
	}
	p.Read = append(p.Read, downloads)
	p.Env = p.Env.With(
		"XDG_CACHE_HOME="+cache, "npm_config_cache="+cache+"/npm", "npm_config_update_notifier=false", "UV_CACHE_DIR="+cache+"/uv", "PIP_CACHE_DIR="+cache+"/pip",
		"GOCACHE="+cache+"/go", "GOPATH="+cache+"/gopath", "GOFLAGS=-modcacherw", "GOPROXY=file://"+downloads+","+proxies,
		"UV_LINK_MODE=copy", "MISE_CACHE_DIR="+cache+"/mise", "MISE_STATE_DIR="+cache+"/mise-state",
	)
}

// lendMiseVersions gives mise the owner's versions without the rest of their settings, which can hold secrets.
func (p *Policy) lendMiseVersions(owner proc.Env, cache string) error {
	const maxMiseKiB = 1024
	var settings struct {
		// Tools has a version, a list of them or a table for each.
		Tools map[string]any `toml:"tools"`
	}
	folder := cmp.Or(owner.Get("MISE_CONFIG_DIR"), filepath.Join(cmp.Or(owner.Get("XDG_CONFIG_HOME"), filepath.Join(owner.Get("HOME"), ".config")), "mise"))
	content, err := text.ReadFile(os.OpenFile, filepath.Join(folder, "config.toml"), maxMiseKiB)
	if err != nil || text.CheckTOML(content) != nil || toml.Unmarshal([]byte(content), &settings) != nil {
		return nil //nolint:nilerr // mise has no versions from such a file for the owner either
	}
	versions, err := toml.Marshal(settings)
	if err != nil {
		return err
	}
	// It is beside the cache, since a command could put a link in its place there.
	path := cache + "-mise.toml"
	p.Read = append(p.Read, path)
	p.Env = p.Env.With("MISE_GLOBAL_CONFIG_FILE="+path, "MISE_TRUSTED_CONFIG_PATHS=/")
	if now, err := os.ReadFile(path); err == nil && string(now) == string(versions) {
		return nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, versions, 0o600)
}
