package composer

import (
	"context"

	"teamroom/internal/api"
	"teamroom/tui/field"
	"teamroom/tui/loop"
)

// HasFiles reports whether the draft has attachments.
func (c *Composer) HasFiles() bool { return len(c.attached) > 0 }

// AttachTyped attaches the files whose paths were typed, quoted as in a shell or not.
func (c *Composer) AttachTyped(paths string) {
	c.attach(append(field.Paths(paths), []string{paths}), "")
}

// attach adds the files of the first reading that are all there. If none is, what was pasted goes into the field as text.
func (c *Composer) attach(readings [][]string, pasted string) {
	c.findFiles(readings, func(files []api.SavedFile, err error) { c.takeFiles(files, err, pasted) })
}

// findFiles looks for the first reading whose files are all there. Input waits for it.
func (c *Composer) findFiles(readings [][]string, then func([]api.SavedFile, error)) {
	client := c.Link.Client()
	release := c.Loop.HoldInput()
	c.Link.Aside(func(ctx context.Context) loop.Step {
		var files []api.SavedFile
		var err error
		for _, paths := range readings {
			files, err = stage(ctx, client, paths)
			if api.CodeOf(err) != api.CodeNoFile {
				break
			}
		}
		return func() {
			release()
			then(files, err)
		}
	})
}

// stage has the daemon copy some files, to be attached.
func stage(ctx context.Context, client api.Client, paths []string) ([]api.SavedFile, error) {
	var files []api.SavedFile
	for _, path := range paths {
		file, err := api.Attachable.Call(ctx, client, api.FileInput{File: path})
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// takeFiles attaches the files that were found, or else puts the text that named them in the field.
func (c *Composer) takeFiles(files []api.SavedFile, err error, named string) {
	if err == nil {
		c.write(func() { c.attached = append(c.attached, files...) })
		c.Notice.Show("Attached. To remove it, press Backspace in the empty message box.")
		return
	}
	c.notFile = named
	c.insert(named)
	if named == "" || !isNoFile(err) {
		c.Notice.Fail(err)
	}
}

// isNoFile reports whether a path was refused for naming nothing, or a folder.
func isNoFile(err error) bool {
	code := api.CodeOf(err)
	return code == api.CodeNoFile || code == api.CodeNotRegular
}

// sendOrAttach takes a line that looks like a path, as some terminals type a dragged
// file's and do not paste it. If it names no file, it is sent like any other.
func (c *Composer) sendOrAttach(draft api.Draft, in api.SayInput) {
	c.field.SetText("")
	c.findFiles(field.Paths(draft.Text), func(files []api.SavedFile, err error) {
		switch {
		case c.State.Place != draft.Place:
			c.GiveBack(api.Draft{Place: draft.Place, Text: draft.Text})
		case isNoFile(err):
			typedSince := c.field.Text()
			c.say(draft, in)
			c.field.SetText(typedSince)
		default:
			c.takeFiles(files, err, draft.Text)
		}
	})
}

func (c *Composer) detachLast() {
	c.write(func() { c.attached = c.attached[:len(c.attached)-1] })
	c.Notice.Show("Attachment removed. To paste a path as text, type a backtick first.")
}
