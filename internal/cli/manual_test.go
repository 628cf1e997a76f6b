package cli

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const readme = "../../README.md"

// manualPage is what one Markdown file links to, and the anchors of its headings.
type manualPage struct {
	links   []string
	anchors map[string]bool
}

var droppedFromAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// addHeading adds the anchor that GitHub gives a heading. A repeated one gets a number.
func (p *manualPage) addHeading(heading string) {
	first := droppedFromAnchors.ReplaceAllString(strings.ToLower(heading), "")
	first = strings.ReplaceAll(first, " ", "-")
	anchor := first
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", first, n)
	}
	p.anchors[anchor] = true
}

func readManualPage(t *testing.T, path string) manualPage {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := manualPage{anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			page.addHeading(string(node.Lines().Value(source)))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		}
		return ast.WalkContinue, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func readManual(t *testing.T) map[string]manualPage {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	pages := map[string]manualPage{}
	for _, path := range append(paths, readme, "../../CHANGELOG.md") {
		pages[path] = readManualPage(t, path)
	}
	return pages
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	pages := readManual(t)
	for path, page := range pages {
		for _, link := range page.links {
			address, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", path, err)
				continue
			}
			if address.IsAbs() {
				continue
			}
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", path, link, err)
			} else if address.Fragment != "" && !pages[target].anchors[address.Fragment] {
				t.Errorf("%s links to %s, and no heading has that anchor", path, link)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	pages := readManual(t)
	linked := map[string]bool{readme: true}
	for _, link := range pages[readme].links {
		linked[filepath.Join(filepath.Dir(readme), link)] = true
	}
	for path := range pages {
		if !linked[path] {
			t.Errorf("the README has no link to %s", path)
		}
	}
}
