package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"teamroom/agents/driver"
)

func (s *Set) write(ctx context.Context, in map[string]string) (string, error) {
	file, err := s.findToChange(in["path"])
	if err != nil {
		return "", err
	}
	defer file.close()
	if err := s.permit(ctx, file, "Write a file", driver.Written(file.path(), in["content"])); err != nil {
		return "", err
	}
	return save(file, in["content"])
}

func (s *Set) edit(ctx context.Context, in map[string]string) (string, error) {
	file, err := s.findToChange(in["path"])
	if err != nil {
		return "", err
	}
	defer file.close()
	from, to := in["old"], in["new"]
	if err := s.permit(ctx, file, "Edit a file", driver.Replaced(file.path(), from, to)); err != nil {
		return "", err
	}
	raw, err := file.ReadFile(file.name)
	if err != nil {
		return "", err
	}
	content := string(raw)
	// It was read with plain line ends, and keeps its own.
	if strings.Contains(content, "\r\n") && !strings.Contains(from+to, "\r") {
		from = strings.ReplaceAll(from, "\n", "\r\n")
		to = strings.ReplaceAll(to, "\n", "\r\n")
	}
	times := strings.Count(content, from)
	if times != 1 {
		return "", fmt.Errorf("the file has that text %d times, and must have it once", times)
	}
	return save(file, strings.Replace(content, from, to, 1))
}

// findToChange is find for an edit. Only the owner's own turn may edit outside the worktree.
func (s *Set) findToChange(path string) (place, error) {
	_, inTree := s.nameInTree(s.withHome(path))
	if !inTree && s.turn.Kind != driver.Yours {
		return place{}, errClosed
	}
	return s.find(path)
}

// permit asks for an edit, and shows it as the turn's step.
func (s *Set) permit(ctx context.Context, file place, title, diff string) error {
	if file.outside {
		title += " outside its worktree"
	}
	asked := driver.Permission{Tool: "edit", Title: title, Detail: file.shown() + diff, Writes: []string{file.path()}, Free: s.options.FreeEdits}
	if err := s.askHost(ctx, asked); err != nil {
		return err
	}
	if info, err := file.Stat(file.name); err == nil && !info.Mode().IsRegular() {
		return errors.New("that is no ordinary file")
	}
	s.host.Step(driver.Editing(file.name))
	return nil
}

func save(file place, content string) (string, error) {
	if err := file.MkdirAll(filepath.Dir(file.name), 0o755); err != nil {
		return "", err
	}
	if err := file.WriteFile(file.name, []byte(content), 0o644); err != nil {
		return "", err
	}
	return "Done.", nil
}
