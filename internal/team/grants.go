package team

import "teamroom/internal/serve"

// grantsIn returns the grants whose tables are among those restored.
func (t *Team) grantsIn(restored func(table string) bool) []serve.Grant {
	var grants []serve.Grant
	for table, grant := range t.Registry().Grants.All() {
		if restored(table) {
			grants = append(grants, grant)
		}
	}
	return grants
}
