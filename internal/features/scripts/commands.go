package scripts

import (
	"cmp"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/paths"
	"teamroom/internal/base/proc"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
)

// Deps is what the feature uses.
type Deps struct {
	// Library is the machine's, for all its teams.
	Library *Library
	// Env is the daemon's environment, for a caller that sends none.
	Env proc.Env
	// AllExtras is the registry's.
	AllExtras func() serve.Extras
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.ScriptAdd, d.add)
	serve.List(r, api.ScriptList, d.list)
	serve.Do(r, api.ScriptRemove, d.remove)
	serve.Stream(r, api.ScriptRun, d.run)

	r.Extras.AddAt(20, "scripts", d.extras)
	r.AddSheet(api.ScriptsSheet, serve.Never, d.sheet)
	r.Menu(api.YouSheet).AddAt(60, "scripts", serve.FixedRow("Scripts", "", api.Show(api.ScriptsSheet, "")))
}

func (d Deps) add(req *serve.Request, in api.FolderOfInput) ([]api.Script, error) {
	folder := req.Path(in.Folder)
	if err := paths.Refusal(folder); err != nil {
		return nil, err
	}
	if !isFolder(folder) {
		return nil, fmt.Errorf("there is no folder %s", folder)
	}
	if err := d.Library.addFolder(folder); err != nil {
		return nil, err
	}
	return d.list(req, api.None{})
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.Script, error) {
	found, problems := d.Library.Scan()
	for _, problem := range problems {
		req.Hintf("Left out: %v.", problem)
	}
	extras := d.AllExtras()
	var rows []api.Script
	for _, script := range found {
		typed := extras.TypedAs(script.Name)
		if typed != "/"+script.Name {
			req.Hintf("In the message box %s is %s, as its name is taken.", script.Name, typed)
		}
		rows = append(rows, api.Script{
			Name: script.Name, Usage: script.Usage(), Title: script.label(), Mode: string(script.Mode), Path: script.Path,
		})
	}
	return rows, nil
}

func (d Deps) remove(req *serve.Request, in api.FolderOfInput) error {
	if err := d.Library.removeFolder(req.Path(in.Folder)); err != nil {
		return err
	}
	req.Hint("Its scripts are no longer commands.")
	return nil
}

func (d Deps) run(req *serve.Request, in api.ScriptRunInput, give func(api.Output)) error {
	script, err := d.Library.find(in.Name)
	if err != nil {
		return err
	}
	args, err := script.fill(append(in.Arguments, script.split(in.Line)...))
	if err != nil {
		return err
	}
	if script.Confirm {
		if err := req.Confirmf("Run %q?", script.label()); err != nil {
			return err
		}
	}
	shown, err := script.run(req.Context, caller.Environment(req, d.Env), args)
	if shown != "" {
		give(api.Output{Title: script.label(), Text: shown})
	} else if err == nil {
		req.Hintf("%s has run.", script.label())
	}
	return err
}

func (d Deps) extras() []serve.Extra {
	var extras []serve.Extra
	for _, script := range d.Library.known() {
		extras = append(extras, serve.Extra{Key: script.Name, Extra: api.Extra{
			Name:  script.Name,
			Usage: script.Usage(),
			Help:  cmp.Or(script.Description, script.label()),
			Do:    api.ScriptRun.Action(api.ScriptRunInput{NameInput: api.NameInput{Name: script.Name}, Line: api.Asked}),
		}})
	}
	return extras
}

func (d Deps) sheet(sheet *serve.Sheet) error {
	sheet.Title = "Scripts"
	found, problems := d.Library.Scan()
	extras := d.AllExtras()
	for _, script := range found {
		typed := extras.TypedAs(script.Name) + " "
		sheet.Row(typed+script.Usage(), script.label(), api.TypeText(typed))
	}
	if len(problems) > 0 {
		sheet.Heading("Left out")
	}
	for _, problem := range problems {
		sheet.Rows = append(sheet.Rows, api.SheetRow{Text: problem.Error()})
	}
	sheet.NoteIfEmpty("There are none. /script add FOLDER adds a folder of them.")
	return nil
}
