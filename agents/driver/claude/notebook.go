package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"teamroom/agents/driver"
)

// maxNotebook is the size of the largest notebook whose cells are looked up for a card.
const maxNotebook = 16 << 20

// cellChange words a NotebookEdit as a change to one cell's source.
func cellChange(in toolInput) string {
	if in.EditMode == "insert" {
		place := "at the start"
		if in.Cell != "" {
			place = "after cell " + in.Cell
		}
		return ", a new " + cmp.Or(in.CellType, "code") + " cell " + place + driver.Changed("", in.Source+"\n")
	}
	heading, after := ", cell "+in.Cell, in.Source+"\n"
	if in.EditMode == "delete" {
		heading, after = heading+" is deleted", ""
	} else if in.CellType != "" {
		heading += ", as " + in.CellType
	}
	before, found := cellSource(in.Notebook, in.Cell)
	if !found {
		return heading + "\n(in place of all that the cell has)" + driver.Marked("+", after)
	}
	return heading + driver.Changed(before+"\n", after)
}

// cellSource returns the source of a cell, which is named by its id or as "cell-N".
func cellSource(path, id string) (source string, found bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxNotebook {
		return "", false
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", false
	}
	var notebook struct {
		Cells []struct {
			ID     string
			Source cellText
		}
	}
	if err := json.Unmarshal(raw, &notebook); err != nil {
		return "", false
	}
	for i, cell := range notebook.Cells {
		if cell.ID == id {
			return string(cell.Source), true
		}
		if id == fmt.Sprint("cell-", i) {
			source, found = string(cell.Source), true
		}
	}
	return source, found
}

// cellText is a cell's source, which a notebook keeps as one text or as a list of lines.
type cellText string

func (t *cellText) UnmarshalJSON(raw []byte) error {
	var lines []string
	if json.Unmarshal(raw, &lines) != nil {
		return json.Unmarshal(raw, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}
