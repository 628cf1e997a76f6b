package text_test

import (
	"strings"
	"testing"

	"teamroom/internal/base/text"
)

func TestYAMLLimits(t *testing.T) {
	repeat := strings.Repeat
	var indented strings.Builder
	for depth := range 20 {
		indented.WriteString(repeat(" ", depth) + "a:\n")
	}
	for document, want := range map[string]string{
		"a: " + repeat("{a: ", 20):           "nested",
		repeat("- ", 20) + "a":               "nested",
		indented.String():                    "line 17: it may be nested",
		repeat("? ", 20) + "a":               "NAME: VALUE",
		repeat("k", 300) + ": [1]":           "200 bytes",
		"a: [" + repeat("1,", 6000) + "1]":   "10000 names",
		"a: [" + repeat("*b, ", 17) + "end]": "16 aliases",
	} {
		if err := text.CheckYAML(document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v", document, err)
		}
	}
	usual := repeat("- name: a\n  args: [b, \"[[[[[[[[[[[[[[[[[[\"] # [[[[[[[[[[[[[[[[[[\n  env:\n    k: {a: b}\n", 100)
	if err := text.CheckYAML(usual); err != nil {
		t.Error(err)
	}
}

func TestAYAMLAliasCannotMultiply(t *testing.T) {
	var into struct{ A, B, C []string }
	for _, document := range []string{"a: &a [*a]", "a: &a [x]\nb: &b [*a, *a]", "a: &a !!seq [*a]"} {
		if err := text.DecodeYAML(document, &into); err == nil || !strings.Contains(err.Error(), "no alias") {
			t.Errorf("%q gave %v", document, err)
		}
	}
	for _, empty := range []string{"", "# a comment", "---\n", "a:"} {
		if err := text.DecodeYAML(empty, &into); err != nil {
			t.Errorf("%q gave %v", empty, err)
		}
	}
	if err := text.DecodeYAML("a: &a [x]\nb: *a\nc: *a", &into); err != nil || len(into.C) != 1 {
		t.Errorf("got %v and %v", into, err)
	}
}

func TestTOMLLimits(t *testing.T) {
	repeat := strings.Repeat
	for document, want := range map[string]string{
		"a = " + repeat("{a = ", 20):                "nested",
		"# \"\n" + repeat(`"a".`, 20) + "a = 1":     "nested",
		`a = """x""""` + "\nb = " + repeat("[", 20): "nested",
		`a = 'x\'` + "\nb = " + repeat("[", 20):     "nested",
		"a = 1\n[" + repeat("k", 2000) + "]":        "1024 bytes",
		"a = [" + repeat("1,", 30_000) + "]":        "20000 values",
	} {
		if err := text.CheckTOML(document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v", document, err)
		}
	}
	odd := repeat("[.{", 500)
	usual := repeat("# "+odd+"\n[projects.\"/a.b.c.d.e.f.g.h.i.j\"]\na = ['"+odd+"']\nb = \"\"\"\n\""+odd+"\"\"\"\nc = ["+repeat("1.5, ", 20)+"]\nd = ''\n", 20)
	if err := text.CheckTOML(usual); err != nil {
		t.Error(err)
	}
}

func TestJSONLimitsPassOverStringsAndComments(t *testing.T) {
	deep := strings.Repeat("[", 100)
	for _, document := range []string{`["\"` + deep + `"]`, "// " + deep + "\n[]", "/* " + deep + " */ []"} {
		if err := text.CheckJSON([]byte(document), 10); err != nil {
			t.Errorf("%.20q gave %v", document, err)
		}
	}
	for _, document := range []string{`["\\",` + deep, "// \"\n" + deep, `/* " */` + deep, "[" + strings.Repeat("0,", 1000) + "0]"} {
		if text.CheckJSON([]byte(document), 1000) == nil {
			t.Errorf("%.20q passed", document)
		}
	}
}
