package self

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/self"
	"teamroom/internal/serve"
)

// snippetColumns is how much of a snippet its row shows.
const snippetColumns = 60

func (d Deps) registerSnippets(r *serve.Registry) {
	serve.List(r, api.Snippets, func(req *serve.Request, _ api.None) ([]api.Snippet, error) { return snippetRows(d.loadLists(req)), nil })
	serve.Do(r, api.SetSnippet, func(req *serve.Request, in api.SnippetInput) error { return d.setEntry(req, self.Snippets, in) })
	serve.Do(r, api.SetLink, func(req *serve.Request, in api.SnippetInput) error { return d.setEntry(req, self.Links, in) })
	r.AddSheet(api.SnippetsSheet, serve.OnChange, d.snippetsSheet)
	r.Overview.Add("snippets", serve.Section(func(_ *serve.Request, overview *api.Overview) error {
		overview.Snippets = snippetRows(d.Files.Lists())
		return nil
	}))
}

func snippetRows(lists self.Lists) []api.Snippet {
	var all []api.Snippet
	for _, snippet := range lists.Snippets {
		all = append(all, api.Snippet{Name: snippet.Name, Text: snippet.Text})
	}
	for _, link := range lists.Links {
		all = append(all, api.Snippet{Name: link.Name, Text: link.Text, Link: true})
	}
	return all
}

// setEntry adds, replaces or removes an entry of the file of snippets or of links.
func (d Deps) setEntry(req *serve.Request, fileName string, in api.SnippetInput) error {
	entry := self.Entry{Name: self.NameOf(in.Name), Text: strings.TrimSpace(in.Text)}
	if entry.Name == "" {
		return api.UsageError("give a name of letters or digits")
	}
	isAddress := strings.Contains(entry.Text, "://") && !strings.ContainsAny(entry.Text, " \n")
	if fileName == self.Links && !in.Remove && !isAddress {
		return api.UsageError("give one address, with its https://")
	}

	file, before, err := d.read(req, fileName)
	if err != nil {
		return err
	}
	after := self.With(file, before, entry)
	if in.Remove && strings.TrimSpace(after) == strings.TrimSpace(before) {
		return fmt.Errorf("there is no %s; `teamroom snippets` lists them", entry.Name)
	}
	if err := d.Files.Write(req.Context, file, after, "you"); err != nil {
		return err
	}
	if !in.Remove {
		req.Hintf("Type ;%s and Tab in the message box to insert it.", entry.Name)
	}
	return nil
}

func (d Deps) snippetsSheet(sheet *serve.Sheet) error {
	sheet.Title = "Snippets and quick links"
	for _, snippet := range snippetRows(d.Files.Lists()) {
		sheet.Row(snippet.Name, text.Clip(snippet.Text, snippetColumns), api.TypeText(snippet.Text))
		if snippet.Link {
			sheet.Row("Open "+snippet.Name, "", api.FollowLink(snippet.Text))
		}
	}
	sheet.NoteIfEmpty("There are none. /snippet NAME TEXT and /quicklink NAME ADDRESS keep one.")
	return nil
}
