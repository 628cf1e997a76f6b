package api

import (
	"cmp"
	"fmt"

	"teamroom/room"
)

// The commands about spaces.
var (
	SpaceCreate = Command[NewSpace, Space]{Spec{
		Name: "space create", Slash: "space create", Help: "Create a space, for a project if you give its folder",
		Example: "teamroom space create weather ~/code/weather", Table: true,
	}}
	SpaceAdd = Command[NewSpace, Space]{Spec{
		Name: "space add", Slash: "space add", Help: "Name your folder for a space, creating the space if it is new",
		Example: "teamroom space add weather .", Table: true,
	}}
	SpaceList = Command[None, Space]{Spec{
		Name: "space list", Slash: "space list", Help: "List the spaces",
		Example: "teamroom space list --json", Table: true,
	}}
)

// NewSpace names a space, and the git checkout where your agents work for it.
type NewSpace struct {
	Name   string `arg:"NAME" of:"space"`
	Folder string `arg:"[FOLDER]" of:"folder"`
}

// Space is a space as this machine has it.
type Space struct {
	ID      room.SpaceID `json:"id"`
	Name    string       `json:"name"`
	Private bool         `json:"private"`
	Folder  string       `json:"folder"`
	Unread  int          `json:"unread"`
}

func (s Space) String() string {
	return columns("#"+s.Name, cmp.Or(s.Folder, "chat only"), when(s.Unread > 0, fmt.Sprint(s.Unread, " unread")))
}
