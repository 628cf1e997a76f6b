package story

import (
	"encoding/json"
	"strings"
)

// Row is one line of a command's JSON.
type Row map[string]json.RawMessage

// Printed has the rows that some commands printed, by each command's words.
type Printed map[string][]Row

// Record runs some commands with --json.
func (m *Machine) Record(commands ...string) Printed {
	m.t.Helper()
	printed := Printed{}
	for _, command := range commands {
		printed[command] = Rows[Row](m, strings.Fields(command)...)
	}
	return printed
}

// StillPrints requires that commands print what they once did. A later version may add fields to a row, and may lose or change none.
func (m *Machine) StillPrints(then Printed) {
	m.t.Helper()
	for command, was := range then {
		now := m.Record(command)[command]
		if len(now) != len(was) {
			m.t.Errorf("%s gave %d rows, and gives %d", command, len(was), len(now))
			continue
		}
		for i, row := range was {
			for field, value := range row {
				if m.canonical(now[i][field]) != m.canonical(value) {
					m.t.Errorf("%s gave %s %s, and gives %s", command, field, value, now[i][field])
				}
			}
		}
	}
}

// canonical returns a value with its spaces and escapes as json.Marshal writes them.
func (m *Machine) canonical(value json.RawMessage) string {
	m.t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(encoded)
}
