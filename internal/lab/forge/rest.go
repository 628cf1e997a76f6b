package forge

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Each handler returns nil for what is not found.

func (f *Forge) getRepository(r *http.Request) any {
	writable, exists := f.writable[repositoryOf(r)]
	if !exists {
		return nil
	}
	permissions := object{"admin": r.PathValue("owner") == Login, "push": writable, "pull": true}
	return object{"full_name": repositoryOf(r), "default_branch": "main", "permissions": permissions}
}

func (f *Forge) listPulls(r *http.Request) any {
	found := []any{}
	for _, pull := range f.pulls {
		owner, _, _ := strings.Cut(pull.HeadRepository, "/")
		if pull.Repository == repositoryOf(r) && pull.State == "OPEN" && r.FormValue("head") == owner+":"+pull.Branch {
			found = append(found, f.getPull(r, pull))
		}
	}
	return found
}

func (f *Forge) findPull(repository, number string) *Pull {
	for _, pull := range f.pulls {
		if pull.Repository == repository && fmt.Sprint(pull.Number) == number {
			return pull
		}
	}
	return nil
}

func (f *Forge) withPull(answer func(*http.Request, *Pull) any) func(*http.Request) any {
	return func(r *http.Request) any {
		pull := f.findPull(repositoryOf(r), r.PathValue("number"))
		if pull == nil {
			return nil
		}
		return answer(r, pull)
	}
}

func (f *Forge) getPull(_ *http.Request, pull *Pull) any {
	head := object{"ref": pull.Branch, "sha": f.headOf(pull), "repo": object{"full_name": pull.HeadRepository}}
	return object{"number": pull.Number, "html_url": pull.Address(), "title": pull.Title, "body": pull.Body, "head": head}
}

func (f *Forge) editPull(r *http.Request, pull *Pull) any {
	edit := struct{ Title, Body *string }{&pull.Title, &pull.Body}
	if json.NewDecoder(r.Body).Decode(&edit) != nil {
		return nil
	}
	pull.updated = f.now()
	return f.getPull(r, pull)
}

// page returns the part of a list that a request asks for.
func page(r *http.Request, all []object) any {
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(r.FormValue("page")) // with none it is the first
	start := min(len(all), max(0, number-1)*size)
	return append([]object{}, all[start:min(len(all), start+size)]...)
}

func (f *Forge) getLog(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, f.logs[r.PathValue("job")]) // a client that has gone needs no answer
}
