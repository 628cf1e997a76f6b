package slack_test

import (
	"encoding/json"
	"testing"

	"teamroom/internal/slack"
)

// checkMessages takes the JSON of messages, each with the Markdown that it should give.
func checkMessages(t *testing.T, cases map[string]string) {
	t.Helper()
	for message, want := range cases {
		var content slack.Content
		if err := json.Unmarshal([]byte(message), &content); err != nil {
			t.Errorf("%s: %v", message, err)
			continue
		}
		if got := names.Markdown(content); got != want {
			t.Errorf("%s\ngives %q\n want %q", message, got, want)
		}
	}
}

func blocks(list string) string { return `{"blocks":[` + list + `]}` }

func TestEveryKindOfBlockKeepsItsWords(t *testing.T) {
	checkMessages(t, map[string]string{
		blocks(`{"type":"data_table","caption":"Cap","rows":[[{"type":"raw_text","text":"A"}],[{"type":"raw_number","value":42}]]}`):  "Cap\n\n| A |\n|---|\n| 42 |",
		blocks(`{"type":"card","body":{"type":"mrkdwn","text":"*B*"},"subtitle":{"type":"mrkdwn","text":"S"},"title":"T"}`):           "T\nS\n**B**",
		blocks(`{"type":"plan","title":"P","tasks":[{"task_id":"1","title":"Migrate","details":` + richText(words("slowly")) + `}]}`): "P\nMigrate\nslowly",
		blocks(`{"type":"call","call":{"v1":{"name":"Zoom","join_url":"https://x.io/j","created_by":"U1"}}}`):                         "[Zoom](https://x.io/j)",
		blocks(`{"type":"image","slack_file":{"url":"https://x.io/a"},"alt_text":"cat"}`):                                             "[cat](https://x.io/a)",
		blocks(`{"type":"overflow","action_id":"a","options":[{"text":"Docs","value":"v","url":"https://x.io/d"}]}`):                  "[Docs](https://x.io/d)",
		blocks(`{"type":"novel","block_id":"b","wide":true,"pages":[{"verse":"one","more_url":"https://x.io/m"},"two"]}`):             "one\nhttps://x.io/m\ntwo",
		blocks(richText(section(`{"type":"novel","label":"inline"}`))):                                                                "inline",
	})
}

func TestAFieldOfTheWrongTypeLosesNothing(t *testing.T) {
	checkMessages(t, map[string]string{
		`{"text":"a","attachments":{},"blocks":""}`:                     "a",
		`{"text":"a","attachments":false,"blocks":null}`:                "a",
		`{"text":"a","attachments":{"text":"b","fields":{"value":7}}}`:  "a\nb\n7",
		`{"blocks":"[{\"type\":\"section\",\"text\":\"quoted\"}]"}`:     "quoted",
		blocks(`{"type":"section","text":"a","fields":["b"],"url":[]}`): "a\nb",
	})
}

func TestStylesNextToLettersLeaveNoMarksToShow(t *testing.T) {
	styled := func(plain, before, style, inner, after string) string {
		return `{"text":"` + plain + `","blocks":[` + richText(section(`{"type":"text","text":"`+before+`"},
			{"type":"text","text":"`+inner+`","style":{"`+style+`":true}},{"type":"text","text":"`+after+`"}`)) + `]}`
	}
	checkMessages(t, map[string]string{
		styled("*Note:*text", "", "bold", "Note:", "text"):       "**Note**:text",
		styled("は*重要*です", "は", "bold", "重要", "です"):               "は**重要**です",
		styled("unbelievable", "un", "bold", "believ", "able"):   "unbelievable",
		styled("un*believ*able", "un", "bold", "believ", "able"): "unbelievable",
		styled("a_b_c", "a", "italic", "b", "c"):                 "abc",
		styled("abc", "a", "strike", "b", "c"):                   "a~~b~~c",
		styled("a/b", "", "bold", "a", "/b"):                     "a/b",
	})
}

func TestMarkupNextToSignsAndLongQuotes(t *testing.T) {
	checkMessages(t, map[string]string{
		`{"text":"*pre*-release key=*v* :tada:*yay* ~x~"}`:  "**pre**-release key=**v** 🎉**yay** ~~x~~",
		`{"text":"--include=*.go,*.md PATH=~/a:~/b"}`:       "--include=*.go,*.md PATH=~/a:~/b",
		`{"text":"a\n&gt;&gt;&gt; *b*\nc"}`:                 "a\n> **b**\n> c",
		`{"text":">>>a\nb"}`:                                "> a\n> b",
		"{\"text\":\"```\\n>>> 1\\n```\"}":                  "```\n>>> 1\n```",
		`{"text":"*as typed* &amp; so","mrkdwn":false}`:     "```\n*as typed* & so\n```",
		`{"text":"<@U1> see a_b &amp; c","mrkdwn":"false"}`: "@ann see a_b & c",
	})
}
