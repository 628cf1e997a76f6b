package api

import (
	"reflect"
	"testing"

	"github.com/spf13/pflag"
)

type everyKindOfField struct {
	Where
	Quiet bool     `flag:"quiet"`
	Last  *int     `flag:"last"`
	Files []string `flag:"file"`
	Name  string   `arg:"[NAME]"`
	Text  string   `arg:"[TEXT...]"`
}

func TestAnActionReadsBackAsItsInput(t *testing.T) {
	command := Command[everyKindOfField, None]{Spec: Spec{Name: "try"}}
	for _, want := range []everyKindOfField{
		{},
		{Name: "--quiet"},
		{Where: Where{Space: "-x=y", Thread: Asked}, Quiet: true, Last: new(0), Files: []string{"a b", "--"}, Name: "--", Text: "-- two  words"},
	} {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		var got everyKindOfField
		binding := &Binding{FlagOf: map[string]Subject{}, Flags: flags}
		fields := reflect.ValueOf(&got).Elem()
		for _, field := range reflect.VisibleFields(fields.Type()) {
			binding.bind(flags, field.Tag, fields.FieldByIndex(field.Index).Addr())
		}

		args := command.Action(want).Args
		if err := flags.Parse(args); err != nil {
			t.Fatal(err)
		}
		if err := binding.fill(flags.Args()); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %+v, want %+v", args, got, want)
		}
	}
}
