package api_test

import (
	"encoding/json"
	"net"
	"reflect"
	"testing"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
)

func TestARowCarriesTheEffectOfItsCommand(t *testing.T) {
	space := api.Space{ID: room.SpaceID{1}}
	thread := room.ID{2}
	for _, c := range []struct {
		command api.Definition
		words   []string
		row     any
		want    api.Effect
	}{
		{api.SpaceJoin, []string{"ship"}, space, api.GoEffect{Place: api.Place{Space: space.ID}}},
		{api.SpaceList, nil, space, api.OutputEffect{}},
		{api.TeamUse, []string{"acme"}, api.Identity{}, api.TeamEffect{}},
		{api.JoinCall, nil, api.Call{Already: true}, api.CallEffect{Call: api.Call{Already: true}}},
		{api.CallNotes, nil, api.Notes{Thread: thread}, api.SheetEffect{Name: api.NotesSheet, Of: thread.String()}},
		{api.MakeLink, nil, api.Text{Text: "a link\n"}, api.CopyEffect{Text: "a link"}},
		{api.Shell, nil, api.Launch{Dir: "/work"}, api.LaunchEffect{Launch: api.Launch{Dir: "/work"}}},
		{api.Diff, nil, api.Patch{Text: "+a", Message: thread}, api.ReviewEffect{ID: thread.String()}},
		{api.Say, []string{"hello"}, api.Sent{ID: thread}, api.SentEffect{}},
		{api.Invite, []string{"sam"}, api.Invitation{}, api.OutputEffect{ToCopy: true, Title: "Invite code"}},
		{api.ScriptRun, []string{"greet"}, api.Output{Title: "Greet"}, api.OutputEffect{Title: "Greet"}},
	} {
		raw, err := json.Marshal(c.row)
		if err != nil {
			t.Fatal(err)
		}
		d := &daemon{handle: func(_ api.Request, conn net.Conn) { reply(conn, api.Reply{Row: raw, End: api.Done}) }}
		var got api.Effect
		binding := c.command.Bind(pflag.NewFlagSet("", pflag.ContinueOnError))
		err = binding.Run(t.Context(), d.client(), c.words, func(row api.Row) error {
			got = row.Effect
			return nil
		})
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s has the effect %#v, and the error %v", c.command.Describe().Name, got, err)
		}
	}
}

func TestAnActionIsDecodedToItsEffect(t *testing.T) {
	place := api.Place{Space: room.SpaceID{1}, Thread: room.ID{2}}
	message := room.ID{3}
	run := room.Action{Command: api.Pins.Name}
	for _, c := range []struct {
		action room.Action
		want   api.Effect
	}{
		{room.Action{}, nil},
		{api.Go(place, message), api.GoEffect{Place: place, Message: message}},
		{api.Go(api.Place{Space: place.Space}, room.ID{}), api.GoEffect{Place: api.Place{Space: place.Space}}},
		{api.Show(api.PersonSheet, "sam"), api.SheetEffect{Name: api.PersonSheet, Of: "sam"}},
		{api.Press(keymap.Jump), api.KeyEffect{Action: keymap.Jump}},
		{room.Action{Command: api.LinkCommand, Args: []string{"https://x.invalid"}}, api.BrowseEffect{Address: "https://x.invalid"}},
		{room.Action{Command: api.ViewCommand, Args: []string{message.String(), "1"}}, api.PictureEffect{Message: message, Index: 1}},
		{run, api.RunEffect{Action: run}},
	} {
		got, err := api.EffectOf(c.action)
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v has the effect %#v, and the error %v", c.action, got, err)
		}
	}
	for _, action := range []room.Action{
		{Command: api.GoCommand, Args: []string{"no id"}},
		{Command: api.ViewCommand, Args: []string{message.String(), "-1"}},
	} {
		if got, err := api.EffectOf(action); err == nil {
			t.Errorf("%v has the effect %#v", action, got)
		}
	}
}

func TestAFailureKeepsItsCodeAndItsText(t *testing.T) {
	for _, code := range []api.Code{api.CodeNoFile, ""} {
		d := &daemon{handle: func(_ api.Request, conn net.Conn) {
			reply(conn, api.Reply{End: api.Refused, Error: "any words", Code: code})
		}}
		_, err := api.Attachable.Call(t.Context(), d.client(), api.FileInput{File: "plan.txt"})
		if err == nil || err.Error() != "any words" || api.CodeOf(err) != code {
			t.Errorf("with the code %q, the error is %#v", code, err)
		}
	}
}
