// Package backup has the commands that look after stored data: backup, restore, verify and vacuum. It also keeps
// commands from a team whose key is damaged, and warns of one whose store was.
//
// A backup is a copy of the teams' folders, so package team, which owns those, writes and reads the file.
package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/post"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// Machine is all the teams on this machine, and their folders.
type Machine interface {
	serve.Teams
	Backup(file string) error
	Restore(file string) (RestoreReport, error)
	// Repair sets a team's damaged store aside, and opens the team on a new one. It returns that team.
	Repair(*serve.Team) (Team, error)
}

// Team is one team's stored data.
type Team struct {
	Store       *store.Store
	Folder      Folder
	Attachments post.Attachments
}

// Folder is the state of a team's folder.
type Folder interface {
	// KeyDamage is not nil if the team was opened without its key. It then does nothing until a restore.
	KeyDamage() error
	// CheckKeyFile fails if the file no longer has the key that the team runs with, and MendKeyFile writes that again.
	CheckKeyFile() error
	MendKeyFile() error
	// Refilled reports whether the store was made of a damaged one, until AcceptRefill is called.
	Refilled() bool
	AcceptRefill() error
	// SetAside lists the damaged stores that are kept beside it.
	SetAside() []string
}

// RestoreReport is what a restore did.
type RestoreReport struct {
	Teams []Restored
	// LeftOut names the backup's files that seem to have been deleted here on purpose.
	LeftOut []string
}

// Restored is a team that a backup had.
type Restored struct {
	Name string
	// Added counts the events that this machine lacked.
	Added int
	// Grants lists the kinds of access that came back.
	Grants []serve.Grant
}

// Deps is what the feature uses.
type Deps struct {
	Team    Team
	Served  *serve.Team
	Machine Machine
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.Backup, d.backUp)
	serve.Stream(r, api.Restore, d.restore)
	serve.List(r, api.Verify, d.verify)
	serve.Do(r, api.Vacuum, d.vacuum)

	r.Guards.Add("a damaged key", d.refuseWithoutKey)
	r.Guards.Add("a repaired store", d.warnIfRefilled)
	r.QuickChecks.AddAt(50, "key", serve.Faults("key", func(context.Context) []error { return []error{d.Team.Folder.CheckKeyFile()} }))
	r.QuickChecks.AddAt(110, "stores set aside", d.reportSetAside)
}

func (d Deps) backUp(req *serve.Request, in api.FileInput) error {
	file := req.Path(in.File)
	if err := d.Machine.Backup(file); err != nil {
		return err
	}
	teams := text.Count(len(d.Machine.All()), "team", "teams")
	req.Hintf("Backed up %s to %s. It holds this machine's keys, so keep it private.", teams, file)
	return nil
}

// restore tells of all that came back, even if it then fails.
func (d Deps) restore(req *serve.Request, in api.FileInput, give func(api.Restored)) error {
	report, err := d.Machine.Restore(req.Path(in.File))
	for _, team := range report.Teams {
		row := api.Restored{Team: team.Name, Added: team.Added}
		var described []string
		for _, grant := range team.Grants {
			row.Access = append(row.Access, grant.Name)
			described = append(described, describeGrant(grant))
		}
		give(row)
		if len(described) > 0 {
			req.Hintf("In %s these came back as the backup has them, so review them for anything that you ended since: %s.",
				team.Name, strings.Join(described, ", "))
		}
	}
	if len(report.LeftOut) > 0 {
		const mostNamed = 10
		named := report.LeftOut[:min(len(report.LeftOut), mostNamed)]
		req.Hintf("Left out %s that you seem to have deleted: %s. The backup is a zip file, so `unzip` can get any of them.",
			text.Count(len(report.LeftOut), "file", "files"), strings.Join(named, ", "))
	}
	return err
}

func describeGrant(grant serve.Grant) string {
	if grant.Review == "" {
		return grant.Name
	}
	return fmt.Sprintf("%s (`teamroom %s`)", grant.Name, grant.Review)
}

func (d Deps) vacuum(req *serve.Request, _ api.None) error {
	if err := d.Team.Store.Vacuum(); err != nil {
		return err
	}
	req.Hint("Compacted. No deleted text is left in the store.")
	return nil
}

// worksWithoutKey is the commands that may run in a team whose key is damaged.
var worksWithoutKey = []string{api.Ping.Name, api.Shutdown.Name, api.Restore.Name, api.Backup.Name, api.Teams.Name, api.TeamUse.Name}

func (d Deps) refuseWithoutKey(_ *serve.Request, spec api.Spec) error {
	if slices.Contains(worksWithoutKey, spec.Name) {
		return nil
	}
	return d.Team.Folder.KeyDamage()
}

// warnIfRefilled adds a notice to every command of a team whose store may have lost something, but for those that the
// notice points to.
func (d Deps) warnIfRefilled(req *serve.Request, spec api.Spec) error {
	dealsWithIt := spec.Name == api.Verify.Name || spec.Name == api.Restore.Name
	if !dealsWithIt && !spec.Hidden && req.InTurn == nil && d.Team.Folder.Refilled() {
		req.Hint("This team's store was damaged and has been repaired, so something may be missing until a teammate sends it. " +
			"To end this notice, run `teamroom restore` with a backup from before that, or `teamroom verify --repair`.")
	}
	return nil
}

func (d Deps) reportSetAside(_ context.Context, report func(api.Finding)) {
	for _, path := range d.Team.Folder.SetAside() {
		report(api.Finding{Level: api.Warning, Check: "store", Text: "a damaged store was set aside as " + path +
			"; what was readable is kept and teammates send the rest, but what only this machine had may need `teamroom restore`"})
	}
}
