package specialist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

const (
	// archive has a folder for each summary, with its sources.
	archive = memoryDir + "archive/"
	// earlierFile there has the summaries that a later one took the place of.
	earlierFile = "earlier-summaries.md"
	// portion is how many bytes of notes a model is given at once.
	portion = 48 << 10
)

// level is one step of compaction.
type level struct {
	from, into string
	// period names the summary that a file goes into, once that is due.
	period func(file string, now time.Time) (name string, due bool)
}

func weekOf(t time.Time) string {
	year, week := t.ISOWeek()
	return fmt.Sprintf("%d-W%02d", year, week)
}

var weekName = lazyregexp.New(`(?i)^(\d{4})-W(\d\d)\.md$`)

var (
	weekly = level{memoryDir, memoryDir + "weekly/", func(file string, now time.Time) (string, bool) {
		day, ok := dayOf(file)
		return weekOf(day), ok && weekOf(day) < weekOf(now)
	}}
	// A week is of the month that has its Thursday, as it is of that year.
	monthly = level{weekly.into, memoryDir + "monthly/", func(file string, now time.Time) (string, bool) {
		m := weekName.FindStringSubmatch(file)
		if m == nil {
			return "", false
		}
		year, _ := strconv.Atoi(m[1])
		week, _ := strconv.Atoi(m[2])
		inFirst := time.Date(year, time.January, 4, 0, 0, 0, 0, now.Location())
		thursday := inFirst.AddDate(0, 0, 3-(int(inFirst.Weekday())+6)%7+7*(week-1))
		return thursday.Format("2006-01"), !thursday.AddDate(1, 0, 4).After(now)
	}}
)

// digest is what a model makes of some notes.
type digest struct {
	Summary string
	Lessons []string
}

func (d digest) Validate() error {
	if strings.TrimSpace(d.Summary) == "" {
		return errors.New("it has no summary")
	}
	return nil
}

// compact makes the summaries that are due, and names them and the files that it cannot read. Each step is whole or not
// done, and no source is ever deleted, so it may be killed at any point and run again.
func (b book) compact(ctx context.Context, now time.Time, summarise func(words string) (digest, error)) (made, unread []string, err error) {
	for _, l := range []level{weekly, monthly} {
		due := map[string][]string{}
		for _, file := range b.list(l.from) {
			if period, ok := l.period(file, now); !ok {
				continue
			} else if _, err := b.read(l.from + file); err != nil {
				unread = append(unread, l.from+file)
			} else {
				due[period] = append(due[period], l.from+file)
			}
		}
		for _, period := range slices.Sorted(maps.Keys(due)) {
			if err := b.fold(ctx, l.into, period, due[period], summarise); err != nil {
				return made, unread, err
			}
			made = append(made, period)
		}
	}
	return made, unread, nil
}

func (b book) fold(ctx context.Context, into, period string, sources []string, summarise func(string) (digest, error)) error {
	earlier, err := b.read(into + period + ".md")
	var notes string
	for _, name := range sources {
		words, failed := b.read(name)
		notes, err = notes+"# "+path.Base(name)+"\n"+words+"\n", errors.Join(err, failed)
	}
	all := digest{Summary: earlier}
	for ; notes != "" && err == nil; notes = notes[min(len(notes), portion):] {
		var d digest
		d, err = summarise(fmt.Sprintf("Summarise your notes of %s in under 400 words of Markdown. Keep decisions, names and what is still open. Also give the lessons that will hold for good, if there are any. "+
			`Answer with just this JSON: {"summary":"…","lessons":["one line each"]}`+"\nThe summary so far, which yours replaces, quoted: %q\nThe notes, quoted: %q", period, all.Summary, text.Head(notes, portion)))
		all = digest{d.Summary, append(all.Lessons, d.Lessons...)}
	}
	var steps []func() error
	if earlier != "" {
		steps = append(steps, func() error { return b.add(archive+period+"/"+earlierFile, "\n\n", earlier) })
	}
	steps = append(steps, func() error {
		return b.change(into+period+".md", func(string) (string, error) { return strings.TrimSpace(all.Summary) + "\n", nil })
	}, func() error { return b.learn(all.Lessons) })
	for _, name := range sources {
		steps = append(steps, func() error { return b.move(name, archive+period+"/"+path.Base(name)) })
	}
	for _, step := range steps {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = step()
		}
	}
	return err
}

func (b book) learn(lessons []string) error {
	return b.change(wisdomFile, func(wisdom string) (string, error) {
		for _, lesson := range lessons {
			if lesson = kept(lesson, 400); !strings.Contains(wisdom, lesson) {
				wisdom = strings.TrimLeft(strings.TrimRight(wisdom, "\n")+"\n- "+lesson+"\n", "\n")
			}
		}
		return wisdom, nil
	})
}

// move joins a file to any that is in its way.
func (b book) move(from, to string) error {
	from, to = spelled(b.FS(), from), spelled(b.FS(), to)
	if _, err := b.Lstat(to); errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(b.MkdirAll(path.Dir(to), b.mode), b.Rename(from, to))
	}
	words, err := b.read(from)
	if err == nil {
		err = b.add(to, "\n\n", words)
	}
	if err != nil {
		return err
	}
	return b.Remove(from)
}

// restore puts a summary's sources back where they were, and counts them.
func (b book) restore(period string) (n int, err error) {
	for _, name := range b.list(archive + period) {
		to := weekly.from
		if weekName.MatchString(name) {
			to = monthly.from
		}
		if name != earlierFile {
			n, err = n+1, errors.Join(err, b.move(archive+period+"/"+name, to+name))
		}
	}
	return n, err
}
