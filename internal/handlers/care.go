package handlers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room/blob"
	"teamroom/room/store"
)

func (s *Server) careCommands() {
	list(s, api.Verify, verify)
	do(s, api.Vacuum, func(c *call, _ api.None) error {
		err := c.Store.Vacuum()
		if err == nil {
			c.hint("Compacted. No deleted text is left in the store.")
		}
		return err
	})
	do(s, api.Backup, func(c *call, in api.FileInput) error {
		err := c.teams.Backup(c.path(in.File))
		if err == nil {
			c.hint("Backed up %s to %s. It holds this machine's keys, so keep it private.", text.Count(len(c.teams.All()), "team", "teams"), c.path(in.File))
		}
		return err
	})
	stream(s, api.Restore, restore)
}

func restore(c *call, in api.FileInput, give func(api.Restored)) error {
	report, err := c.teams.Restore(c.path(in.File))
	for _, r := range report.Teams {
		row := api.Restored{Team: r.Name, Added: r.Added}
		var described []string
		for _, g := range r.Grants {
			row.Access = append(row.Access, g.Name)
			described = append(described, describeGrant(g))
		}
		give(row)
		if len(described) > 0 {
			c.hint("In %s these came back as the backup has them, so review them for anything that you ended since: %s.", r.Name, strings.Join(described, ", "))
		}
	}
	if len(report.LeftOut) > 0 {
		const mostNamed = 10
		c.hint("Left out %s that you seem to have deleted: %s. The backup is a zip file, so `unzip` can get any of them.",
			text.Count(len(report.LeftOut), "file", "files"), strings.Join(report.LeftOut[:min(len(report.LeftOut), mostNamed)], ", "))
	}
	return err
}

func describeGrant(g serve.Grant) string {
	if g.Review == "" {
		return g.Name
	}
	return fmt.Sprintf("%s (`teamroom %s`)", g.Name, g.Review)
}

// refilledNotice goes with every command of a team whose store may have lost something to damage.
const refilledNotice = "This team's store was damaged and has been repaired, so something may be missing until a teammate sends it. " +
	"To end this notice, run `teamroom restore` with a backup from before that, or `teamroom verify --repair`."

// warnIfRefilled gives that notice, but not with the commands that it points to.
func (c *call) warnIfRefilled(h api.Spec) {
	dealsWithIt := h.Name == api.Verify.Name || h.Name == api.Restore.Name
	if !dealsWithIt && !h.Hidden && c.turn == nil && c.Refilled() {
		c.hint("%s", refilledNotice)
	}
}

// worksWithoutKey reports whether a command may run in a team whose key is damaged.
func worksWithoutKey(h api.Spec) bool {
	return slices.Contains([]string{api.Ping.Name, api.Shutdown.Name, api.Restore.Name, api.Backup.Name, api.Teams.Name, api.TeamUse.Name}, h.Name)
}

func verify(c *call, in api.VerifyInput) ([]api.Verified, error) {
	in.Repair = in.Repair || in.AcceptLoss
	if _, lost := c.teams.Broken(); lost != nil && c.Request.Team == "" {
		return nil, lost
	}
	if err := c.verifyKey(in.Repair); err != nil {
		return nil, err
	}
	events, err := c.Store.Verify()
	switch {
	case errors.Is(err, store.ErrDamaged) && in.Repair:
		return nil, c.repairStore(err, in)
	case errors.Is(err, store.ErrDamaged):
		return nil, fmt.Errorf("%w; `teamroom verify --repair` sets it aside, keeps what is sound, and gets the rest from teammates", err)
	case err != nil:
		return nil, err
	}
	if c.Refilled() && !in.Repair {
		return nil, errors.New("the store was damaged and has been repaired, so something may be missing; " +
			"`teamroom restore` adds what a backup from before that has, and `teamroom verify --repair` accepts it as it is")
	}
	if c.Refilled() {
		c.hint("The store was damaged earlier, and has been repaired. Commands will no longer say so.")
		if err := c.AcceptRefill(); err != nil {
			return nil, err
		}
	}
	if err := c.verifyAttachments(in); err != nil {
		return nil, err
	}
	return []api.Verified{{Team: c.Store.Rules().Name, Events: events}}, nil
}

func (c *call) verifyKey(repair bool) error {
	damage := c.CheckKeyFile()
	if damage == nil || !repair {
		return damage
	}
	if err := c.MendKeyFile(); err != nil {
		return err
	}
	c.hint("This machine's key was damaged on disk, and has been written again.")
	return nil
}

func (c *call) repairStore(damage error, in api.VerifyInput) (err error) {
	c.hint("%s", sentence(damage.Error()))
	if err := c.teams.Repair(c.Team); err != nil {
		return err
	}
	c.hint("It was set aside. What was sound is kept, and the rest comes from teammates.")
	c.Team, err = c.teams.Named(c.ID().String())
	if err != nil {
		return err
	}
	if err := c.AcceptRefill(); err != nil {
		return err
	}
	return c.verifyAttachments(in)
}

// verifyAttachments checks the size and hash of each file that is here, and that none is gone. To repair one is to fetch it again.
func (c *call) verifyAttachments(in api.VerifyInput) error {
	attached, err := store.Read(c.Store, blob.Attached)
	if err != nil {
		return err
	}
	faulty := map[string][]string{} // names, by what is wrong
	for _, a := range attached {
		err := c.Files.CheckListed(c.Store, a)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if !errors.Is(err, blob.ErrDamaged) && !errors.Is(err, blob.ErrGone) {
			return err
		}
		name := fmt.Sprintf("%s of message %s", blob.SafeName(a.File().Name), a.Message.ID.Short())
		state := "damaged"
		if errors.Is(err, blob.ErrGone) {
			state = "gone"
		}
		if in.Repair {
			_, err = c.fetch(a.Message, a.Index)
		}
		if err != nil && in.AcceptLoss && c.ctx.Err() == nil {
			if err := c.Files.AcceptLoss(a); err != nil {
				return err
			}
			c.hint("%s is lost, and will no longer be reported.", name)
			continue
		}
		if err != nil {
			faulty[state] = append(faulty[state], name)
			continue
		}
		c.hint("%s was %s, and has been fetched again.", name, state)
	}
	if len(faulty) == 0 {
		return nil
	}
	advice := "`teamroom verify --repair` fetches good copies from teammates, and `teamroom restore` from a backup"
	if in.Repair {
		advice = "no good copy could be fetched, so try again when a teammate is online, or run `teamroom restore` with a backup; " +
			"`teamroom verify --accept-loss` gives up on them"
	}
	var findings []string
	for _, state := range slices.Sorted(maps.Keys(faulty)) {
		count := text.Count(len(faulty[state]), "attached file is", "attached files are")
		findings = append(findings, fmt.Sprintf("%s %s (%s)", count, state, strings.Join(faulty[state], ", ")))
	}
	return fmt.Errorf("%s; %s", strings.Join(findings, ", and "), advice)
}
