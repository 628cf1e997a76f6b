package specialist

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	wisdomFile = "WISDOM.md"
	memoryDir  = "memory/"
	// experienceFile is for the picking of models alone.
	experienceFile = "experience.md"

	// The most bytes that a turn is told of each.
	wisdomBudget, typedBudget, logBudget, experienceBudget = 8 << 10, 8 << 10, 12 << 10, 4 << 10
)

const remembering = " Your turns are logged for you. To keep something for good, add a line `Remember (TYPE): ` and its words, " +
	"where TYPE is decision, feedback, project or reference."

var remembered = lazyregexp.New(`(?mi)^[-*\s]*Remember \((decision|feedback|project|reference)\):[*\s]*(\S.*)$`)

func dayOf(file string) (time.Time, bool) {
	day, err := time.Parse(time.DateOnly, file[:len(file)-len(".md")])
	return day, err == nil
}

// logged is where a message is in a specialist's log: on the lines that end with a mark.
type logged struct {
	Folder    Folder
	Day, Mark string
}

var entries = store.NewTable[[]logged]("specialists.logged")

func (s *Staff) log(tx *store.Tx, seat Seat, t agents.Turn, asker, said string) {
	origin, _ := tx.Event(t.Origin())
	now, request, entry := tx.Now(), t.Words(tx), logged{seat.writes(), tx.Now().Format(time.DateOnly), " <!-- " + t.Said.Short() + " -->"}
	if origin.Erased() {
		return
	}
	for _, id := range []room.ID{origin.ID, t.Said} {
		before, _ := entries.Get(tx, id[:])
		entries.Put(tx, id[:], append(before, entry))
	}
	tx.After(func() {
		if err := s.write(seat, func(b book) error { return b.log(now, entry.Mark, asker, request, said) }); err != nil {
			s.Log.Error("cannot add to a specialist's log", "agent", seat.Name, "why", err)
		}
	})
}

// log adds a turn to the day's, and what its answer would remember to the file of that type.
func (b book) log(now time.Time, mark, asker, request, said string) error {
	day := now.Format(time.DateOnly)
	err := b.add(memoryDir+day+".md", "\n", fmt.Sprintf("- %s, %s. Asked: %s Said: %s%s", now.Format("15:04"), asker, kept(request, 400), kept(said, 1200), mark))
	for _, m := range remembered.FindAllStringSubmatch(said, 5) {
		err = errors.Join(err, b.add(memoryDir+strings.ToLower(m[1])+".md", "\n", "- "+day+": "+kept(m[2], 400)+mark))
	}
	return err
}

// Forgetting takes a turn out of the logs and the typed memories when its request or its answer is deleted.
func (s *Staff) Forgetting() store.Follower {
	return store.Follower{
		Name:  "specialists.forget",
		Wants: func(c store.Change) bool { return c.Op == store.Erased && c.Kind == room.Said.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			all, _ := entries.Get(tx, c.ID[:])
			for _, entry := range all {
				entries.Delete(tx, c.ID[:])
				tx.After(func() {
					defer s.Writing("you")()
					if err := entry.Folder.use(false, entry.forget); err != nil && !errors.Is(err, fs.ErrNotExist) {
						s.Log.Error("cannot take a deleted message out of a specialist's log", "why", err)
					}
				})
			}
			return nil
		},
	}
}

func (l logged) forget(b book) (err error) {
	day, _ := dayOf(l.Day + ".md")
	for _, name := range []string{l.Day, "archive/" + weekOf(day) + "/" + l.Day, "decision", "feedback", "project", "reference"} {
		err = errors.Join(err, b.change(memoryDir+name+".md", func(old string) (string, error) {
			return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(old)), func(line string) bool { return strings.Contains(line, l.Mark) }), ""), nil
		}))
	}
	return err
}

// kept is a text as one line of a file that may be committed.
func kept(words string, width int) string {
	if text.LooksLikeKey(words) {
		return "(left out, as it looks like it holds a key)"
	}
	return text.Clip(words, width)
}

// recall quotes its wisdom, its typed memories and its newest logs, each within a share of its budget. A file that is too long gives its end.
func (b book) recall(share int) (told string) {
	quote := func(budget int, names ...string) {
		budget /= share
		for _, name := range names {
			if words, _ := b.read(name); strings.TrimSpace(words) != "" && budget > 100 { // doctor names one that cannot be read
				words = text.Tail(strings.TrimSpace(words), budget)
				budget, told = budget-len(words)-len(name), told+fmt.Sprintf("%s: %q\n", name, words)
			}
		}
	}
	var typed, logs []string
	for _, name := range slices.Backward(b.list(memoryDir)) {
		if _, daily := dayOf(name); daily {
			logs = append(logs, memoryDir+name)
		} else if !strings.EqualFold(name, experienceFile) {
			typed = append(typed, memoryDir+name)
		}
	}
	for _, dir := range []string{weekly.into, monthly.into} {
		for _, name := range slices.Backward(b.list(dir)) {
			logs = append(logs, dir+name)
		}
	}
	quote(wisdomBudget, wisdomFile)
	// No one type crowds out the others, as long as there are few.
	for _, name := range typed[:min(len(typed), 20)] {
		quote(typedBudget/min(len(typed), 20), name)
	}
	quote(logBudget, logs[:min(len(logs), 60)]...)
	return told
}

// unreadable names those of its files that are no text.
func (b book) unreadable() (problems []error) {
	names := []string{wisdomFile}
	for _, name := range b.list(memoryDir) {
		names = append(names, memoryDir+name)
	}
	for _, name := range names {
		if _, err := b.read(name); err != nil {
			problems = append(problems, fmt.Errorf("%s/%w", b.Name(), err))
		}
	}
	return problems
}
