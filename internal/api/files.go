package api

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about files, the web, and history in bulk.
var (
	Get = Command[GetInput, SavedFile]{Spec{
		Name: "get", Slash: "get", Help: "Download a message's files",
		Example: "teamroom get 3fa9 --out ~/Downloads",
		Slow:    true,
	}}
	GIF = Command[GIFInput, Sent]{Spec{
		Name: "gif", Sheet: GIFSheet, Slash: "gif", Help: "Search Klipy and send a GIF",
		Example: "teamroom gif high five",
		InField: InField{SheetNeedsText: true},
	}}
	Preview = Command[PreviewInput, LinkPreview]{Spec{
		Name: "preview", Slash: "preview", Help: "Show a link's title and description",
		Example: "teamroom preview https://go.dev",
	}}
	ImportSlack = Command[ImportInput, Imported]{Spec{
		Name: "import slack", Slash: "import slack", Help: "Import a Slack export, as a zip file or a folder",
		Example: "teamroom import slack ~/Downloads/export.zip",
		Slow:    true,
	}}
	Export = Command[ExportInput, None]{Spec{
		Name: "export", AtMachine: true, Slash: "export", Help: "Export your history and files as JSON lines and Markdown",
		Example: "teamroom export ~/acme-history",
		Slow:    true,
	}}
	// Picture gives a picture as a PNG that fits in some pixels.
	Picture = Command[PictureInput, []byte]{Spec{Name: "picture", Hidden: true, Slow: true}}
	// Pictures lists a space's pictures, newest first.
	Pictures = Command[Place, PictureRef]{Spec{Name: "pictures", Hidden: true}}
	// Attachable copies the file that a typed or dragged path means, if it may be attached.
	Attachable = Command[FileInput, SavedFile]{Spec{Name: "attachable", Hidden: true}}
)

// GetInput is a message and a folder.
type GetInput struct {
	MessageInput
	Out string `flag:"out" value:"FOLDER" of:"folder" help:"the FOLDER to save in (default: the current one, or in the TUI your downloads)"`
}

// SavedFile is a file on this machine.
type SavedFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

func (f SavedFile) String() string { return f.Path }

// GIFInput is what to search for.
type GIFInput struct {
	Where
	Query string `arg:"WORDS..."`
}

// PreviewInput is a link. Unasked says that nobody typed this command.
type PreviewInput struct {
	Link    string `arg:"URL"`
	Unasked bool
}

// LinkPreview is what a page says of itself.
type LinkPreview struct {
	Title       string `json:"title"`
	Description string `json:"description"`
}

func (p LinkPreview) String() string { return strings.TrimSpace(p.Title + "\n" + p.Description) }

// PictureRef is one of a message's files, or a GIF that it links to.
type PictureRef struct {
	Message   room.ID
	File      int
	GIF, Name string
}

// PictureInput asks for a picture. Unasked says that it has only come into view.
type PictureInput struct {
	PictureRef
	Width, Height int
	Unasked       bool
}

// ImportInput is an export.
type ImportInput struct {
	Path string `arg:"ZIP-OR-FOLDER" of:"file"`
}

// ExportInput is a new or empty folder.
type ExportInput struct {
	Folder string `arg:"FOLDER" of:"folder"`
}

// Imported is what an import did.
type Imported struct {
	Spaces    int `json:"spaces"`
	Messages  int `json:"messages"`
	Replies   int `json:"replies"`
	Reactions int `json:"reactions"`
	Files     int `json:"files"`
	Pins      int `json:"pins"`
	Archived  int `json:"archived"`
	// Present counts the messages of an earlier run, and Completed those that have got what it missed.
	Present   int `json:"present"`
	Completed int `json:"completed"`
	// Skipped counts the other messages, by why, and Broken names unreadable files.
	Skipped map[string]int `json:"skipped"`
	Broken  []string       `json:"broken"`
}

func (i Imported) String() string {
	lines := []string{fmt.Sprintf("Imported %s (%s), with %s and %s. %s.", text.Count(i.Messages, "message", "messages"), text.Count(i.Replies, "reply", "replies"),
		text.Count(i.Reactions, "reaction", "reactions"), text.Count(i.Files, "file link", "file links"), text.Count(i.Spaces, "new space", "new spaces"))}
	if i.Pins > 0 {
		lines = append(lines, "Pinned "+text.Count(i.Pins, "message", "messages")+".")
	}
	if i.Archived > 0 {
		lines = append(lines, "Archived "+text.Count(i.Archived, "space", "spaces")+".")
	}
	if i.Present > 0 {
		lines = append(lines, fmt.Sprint("Here already: ", i.Present))
	}
	if i.Completed > 0 {
		lines = append(lines, fmt.Sprint("Completed with what an earlier version missed: ", i.Completed))
	}
	for _, why := range slices.Sorted(maps.Keys(i.Skipped)) {
		lines = append(lines, fmt.Sprintf("Skipped %d: %s", i.Skipped[why], why))
	}
	for _, file := range i.Broken {
		lines = append(lines, "Not read: "+file)
	}
	return strings.Join(lines, "\n")
}
