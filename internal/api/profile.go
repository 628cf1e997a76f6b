package api

import "teamroom/internal/base/text"

// ShowProfile is the command for display names and local times.
var ShowProfile = Command[ProfileInput, Profile]{Spec{
	Name: "profile", Slash: "profile", Help: "Show someone's display name and local time, or set your display name",
	Example:    "teamroom profile sam\nteamroom profile --name 'Rin Tanaka'",
	Repeatable: true,
}}

// ProfileInput is a person, by default you, or a change to your own profile.
type ProfileInput struct {
	Person string `arg:"[PERSON]" of:"person"`
	Name   string `flag:"name" value:"NAME" help:"set your display NAME"`
	Clear  bool   `flag:"clear" help:"remove your display name"`
}

func (in ProfileInput) check() error {
	switch {
	case in.Name != "" && in.Clear:
		return UsageError("give either --name or --clear")
	case in.Person != "" && (in.Name != "" || in.Clear):
		return UsageError("you can change only your own profile; leave out PERSON, and put a name of several words in quotes")
	}
	return nil
}

// Profile is a member, worded for someone who asks about them alone.
type Profile Member

func (p Profile) String() string {
	clock := Member(p).Clock() + text.When(p.TimeZone != "", " ("+p.TimeZone+")")
	return dotted(Member(p).BothNames(), p.Role, string(p.Presence), clock, p.Status)
}

// DisplayNames returns those that people have, by their handles.
func (o Overview) DisplayNames() map[string]string {
	names := map[string]string{}
	for _, person := range o.People {
		if person.DisplayName != "" {
			names[person.Name] = person.DisplayName
		}
	}
	return names
}
