package handlers

import (
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
)

func (s *Server) specialistSheetParts() {
	s.Menu(api.AgentSheet).AddAt(10, "a specialist's duties", s.stored((*sheet).dutiesOfSpecialist))
}

// dutiesOfSpecialist adds a specialist's duties to its sheet, whose Of is the agent's name.
func (s *sheet) dutiesOfSpecialist() error {
	for _, role := range s.specialists(s.tx) {
		if role.Name == s.Of {
			owns := text.When(len(role.Owns) > 0, " It owns "+strings.Join(role.Owns, ", ")+".")
			kept := text.When(role.Folder != "", " It is kept in "+role.Folder+".")
			s.Rows = append(s.Rows, api.SheetRow{Text: role.Duties + owns + kept})
		}
	}
	return nil
}
