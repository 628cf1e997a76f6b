package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"teamroom/room"
)

// channel is any conversation, as its list has it.
type channel struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Members  []string `json:"members"`
	Private  bool     `json:"is_private"`
	Archived bool     `json:"is_archived"`
	Purpose  struct {
		Value string `json:"value"`
	} `json:"purpose"`
	Pins []struct {
		// ID is the time of a message, or the id of a file.
		ID string `json:"id"`
	} `json:"pins"`

	// folders has its days. There are several if workspaces share it.
	folders []string
}

// keep counts an entry that stays in memory throughout the import.
func (im *importer) keep(texts ...string) error {
	const overhead = 64
	for _, text := range texts {
		im.listedBytes += overhead + len(text)
	}
	if im.listedBytes > maxListedBytes {
		return errLongLists
	}
	return nil
}

// readOptional is readList for a list that may be absent or empty.
func (im *importer) readOptional(name string, each func(entry) error) error {
	if _, err := fs.Stat(im.export, name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := im.export.readList(name, each); !errors.Is(err, errEmpty) {
		return err
	}
	return nil
}

func (im *importer) readUsers() error {
	for _, w := range im.export.workspaces {
		for _, list := range userLists {
			err := im.readOptional(path.Join(w.path, list), func(e entry) error {
				var u user
				if err := json.Unmarshal(e.raw, &u); err != nil {
					return e.fault(err)
				}
				return im.addUser(u)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (im *importer) addUser(u user) error {
	if u.ID == "" || im.people.knows(u.ID) {
		return nil
	}
	im.people.add(u)
	return im.keep(u.ID, u.Profile.BotID, im.people.names[u.ID])
}

// readChannels returns the conversations of every workspace, once each, and names them.
func (im *importer) readChannels() ([]*channel, error) {
	var all []*channel
	byID := map[string]*channel{}
	openNames := map[string]bool{}
	for _, w := range im.export.workspaces {
		unlisted := maps.Clone(w.folders)
		for _, list := range channelLists {
			err := im.readOptional(path.Join(w.path, list), func(e entry) error {
				listed, err := decodeChannel(e, list)
				if err != nil {
					return err
				}
				c := byID[listed.ID]
				if c == nil {
					c = listed
					byID[c.ID] = c
					all = append(all, c)
					im.names.Channels[c.ID] = im.nameChannel(c, list, w, openNames)
					c.Members = nil
				}
				c.Private = c.Private || listed.Private
				key := w.folderOf(listed)
				if unlisted[key] != "" {
					c.folders = append(c.folders, unlisted[key])
					delete(unlisted, key)
				}
				kept := []string{listed.ID, listed.Name, listed.Purpose.Value, im.names.Channels[c.ID]}
				for _, pin := range listed.Pins {
					kept = append(kept, pin.ID)
				}
				return im.keep(kept...)
			})
			if err != nil {
				return nil, err
			}
		}
		im.reportUnlisted(slices.Sorted(maps.Values(unlisted)))
	}
	return all, nil
}

func decodeChannel(e entry, list string) (*channel, error) {
	var c channel
	if err := json.Unmarshal(e.raw, &c); err != nil {
		return nil, e.fault(err)
	}
	c.ID = cmp.Or(c.ID, c.Name)
	if c.ID == "" {
		return nil, e.fault(errors.New("a conversation has neither an id nor a name"))
	}
	c.Private = c.Private || list != "channels.json"
	return &c, nil
}

// folderOf returns the key of a conversation's folder, which has its name or else its id.
func (w workspace) folderOf(c *channel) string {
	if w.folders[folderKey(c.Name)] != "" {
		return folderKey(c.Name)
	}
	return folderKey(c.ID)
}

// nameChannel returns the name of a conversation's space. An open channel whose name
// is in openNames, as each workspace of a Grid has a #general, also gets its workspace's.
func (im *importer) nameChannel(c *channel, list string, w workspace, openNames map[string]bool) string {
	if list == "mpims.json" || list == "dms.json" {
		parts := []string{"dm"}
		for _, id := range c.Members {
			parts = append(parts, cmp.Or(im.people.names[id], id))
		}
		return spaceName(strings.Join(parts, "-"))
	}
	name := spaceName(c.Name)
	if c.Private {
		return name
	}
	if openNames[strings.ToLower(name)] {
		name = spaceName(c.Name + "-" + path.Base(w.path))
	}
	if openNames[strings.ToLower(name)] {
		name = spaceName(c.Name + "-" + c.ID)
	}
	openNames[strings.ToLower(name)] = true
	return name
}

// spaceName fits a channel's name, which may be longer, without making two alike.
func spaceName(channel string) string {
	name := room.Slug(channel)
	if utf8.RuneCountInString(channel) > room.MaxName {
		return fmt.Sprintf("%.27s-%.4s", name, room.ID(room.Hash("channel", []byte(channel))).String())
	}
	return cmp.Or(name, "slack")
}

// reportUnlisted names the folders of messages that no list has, so that it cannot be told who may read them.
func (im *importer) reportUnlisted(folders []string) {
	for _, folder := range folders {
		if path.Base(folder) == "teams" {
			im.reportUnlistedTeams(folder)
		}
		days, err := im.export.dayFiles(folder)
		switch {
		case err != nil:
			im.unread(&fileError{folder, 0, err})
		case len(days) == 0:
		case strings.HasPrefix(path.Base(folder), "FC:"):
			im.Skipped["folders of comments on canvases and lists"]++
		default:
			im.unread(&fileError{folder, 0, errors.New("no list of channels has it")})
		}
	}
}

// reportUnlistedTeams names the folders in a Grid's teams/ that have no lists of their own.
func (im *importer) reportUnlistedTeams(teams string) {
	entries, err := fs.ReadDir(im.export, teams)
	if err != nil {
		return // the caller reports it
	}
	for _, entry := range entries {
		folder := path.Join(teams, entry.Name())
		if entry.IsDir() && !slices.ContainsFunc(im.export.workspaces, func(w workspace) bool { return w.path == folder }) {
			im.unread(&fileError{folder, 0, errors.New("it has no channels.json")})
		}
	}
}
