package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxShown is the most bytes of a text file that are shown.
const maxShown = 256 << 10

func saveAction(message string) room.Action {
	return api.Get.Action(api.GetInput{MessageInput: api.MessageInput{ID: message}})
}

// addFiles offers to view, read and save a message's files.
func (d Deps) addFiles(sheet *serve.Sheet, tx *store.Tx) error {
	found, err := talk.Find(tx, sheet.Of)
	if err != nil {
		return err
	}
	message := rows.Message(tx, found)
	for i, picture := range message.Pictures() {
		sheet.Row("View "+picture.Name, "", api.ViewPicture(message.ID, i))
	}
	for i, file := range message.Files {
		mayBeText := file.Width == 0 && file.Size <= maxShown && file.Name != workspace.BundleFile
		if mayBeText {
			sheet.Row("Read "+file.Name, text.Size(file.Size), api.Show(api.FileSheet, fmt.Sprintf("%s %d", sheet.Of, i)))
		}
	}

	downloads := d.Settings.Config().Downloads
	switch len(message.Files) {
	case 0:
	case 1:
		sheet.Row("Save "+message.Files[0].Name, downloads, saveAction(sheet.Of))
	default:
		sheet.Row("Save the files", downloads, saveAction(sheet.Of))
	}
	return nil
}

// textSheet shows the text of a message's file. Nothing is ever given to another program to open.
func (d Deps) textSheet(sheet *serve.Sheet) error {
	id, number, _ := strings.Cut(sheet.Of, " ")
	index, err := strconv.Atoi(number)
	if err != nil {
		return fmt.Errorf("%.20q is not the number of a file", number)
	}
	message, err := compose.ReadUndeleted(d.Store, id)
	if err != nil {
		return err
	}
	path, err := d.Attachments.Fetch(sheet.Request, message, index)
	if err != nil {
		return err
	}
	sheet.Title = blob.SafeName(message.Files[index].Name)
	sheet.Row("Save it", d.Settings.Config().Downloads, saveAction(id))

	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !utf8.Valid(content) || bytes.ContainsRune(content, 0) {
		sheet.Note = "It is not text."
		return nil
	}
	for line := range strings.Lines(string(content[:min(len(content), maxShown)])) {
		// The space keeps an empty line from being left out.
		sheet.Rows = append(sheet.Rows, api.SheetRow{Text: strings.TrimRight(line, "\r\n") + " "})
	}
	return nil
}

// folderSheet is the picker of files to attach.
func folderSheet(sheet *serve.Sheet) error {
	folder := sheet.Request.Path(sheet.Of)
	sheet.Title = "Attach from " + folder
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil || strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			sheet.Row(entry.Name()+"/", "", api.Show(api.FolderSheet, path))
		default:
			sheet.Row(entry.Name(), text.Size(info.Size()), api.AttachFile(path))
		}
	}
	sheet.Row("../", "", api.Show(api.FolderSheet, filepath.Dir(folder)))
	sheet.Row("~/", "", api.Show(api.FolderSheet, "~"))
	return nil
}
