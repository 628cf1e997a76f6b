package harness

import (
	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
)

// Project is the space weather, which has a folder, and the owner's specialist scribe, which takes real turns there.
type Project struct {
	// Folder is the owner's checkout, and Model plays the specialist.
	Folder string
	Model  *model.Model
}

// AddProject makes a Project, and moves the client into its folder.
func (m *Machine) AddProject() Project {
	m.t.Helper()
	project := Project{Folder: m.Repository("weather"), Model: m.AddEndpoint()}
	m.Git(project.Folder, "config", "user.name", "rin")
	m.Git(project.Folder, "config", "user.email", "rin@example.com")
	m.Client.Dir = project.Folder
	m.Run("space add weather .")
	m.Run("specialist add scribe --duties 'Keep the docs true' --boundaries 'Change no code' --engine small")
	return project
}

// AwaitIdle waits until every turn in a message's thread has ended and let go of its worktree, and returns those turns.
func (m *Machine) AwaitIdle(message string) (turns []api.Traced) {
	m.t.Helper()
	await.That(m.t, "the end of the thread's turns", func() bool {
		turns = List(m, api.Trace, api.ThreadInput{ID: message})
		for _, turn := range turns {
			if turn.Outcome == "not ended" {
				return false
			}
		}
		return !m.Teams.Machine.Busy()
	})
	return turns
}
