package slack_test

import (
	"encoding/json"
	"testing"

	"teamroom/internal/slack"
)

var names = slack.Names{People: map[string]string{"U1": "ann"}, Channels: map[string]string{"C1": "ops"}}

func TestMarkupWithinMarkup(t *testing.T) {
	for markup, want := range map[string]string{
		"*run `make` now*":                                "**run `make` now**",
		"*see <https://example.com/a*b|log>*":             "**see [log](https://example.com/a*b)**",
		"<https://example.com|*Build* 12>":                "[**Build** 12](https://example.com)",
		"https://example.com <https://example.com/_~a~_>": "https://example.com https://example.com/_~a~_",
		`"*all*" [*done*] *<@U1>*`:                        `"**all**" [**done**] **@ann**`,
		"_*a*_ *~b~* *c* *d*":                             "_**a**_ **~~b~~** **c** **d**",
		"a\u00a0*b*\u3000c":                               "a\u00a0**b**\u3000c",
		"&gt; said\nanswered":                             "> said\n\nanswered",
		":+1::skin-tone-2: `:+1: *x*`":                    "👍 `:+1: *x*`",
		"</#/alerts|Host is down>":                        "Host is down",
		"src/*.go lib/*.go 2*3*4 <a|b> </p>":              "src/*.go lib/*.go 2*3*4 <a|b> </p>",
		"a```<http://x.io|x.io> &amp;```b":                "a\n```\nx.io &\n```\nb",
	} {
		if got := names.Convert(markup); got != want {
			t.Errorf("%q gives %q, want %q", markup, got, want)
		}
	}
}

func section(elements string) string {
	return `{"type":"rich_text_section","elements":[` + elements + `]}`
}

func words(text string) string { return section(`{"type":"text","text":"` + text + `"}`) }

func richText(elements string) string { return `{"type":"rich_text","elements":[` + elements + `]}` }

func TestMessagesKeepAllTheirWordsOnce(t *testing.T) {
	for _, c := range []struct{ name, message, want string }{
		{
			"lists",
			`{"text":"Plan\n1. one\n    a. two\n• three\nEnd","blocks":[` + richText(words(`Plan\n`)+
				`,{"type":"rich_text_list","style":"ordered","elements":[`+words("one")+`]}`+
				`,{"type":"rich_text_list","style":"ordered","indent":1,"offset":4,"elements":[`+words("two")+`]}`+
				`,{"type":"rich_text_list","style":"bullet","elements":[`+words("three")+`]},`+words("End")) + `]}`,
			"Plan\n1. one\n    5. two\n- three\n\nEnd",
		},
		{
			"mentions",
			`{"text":"<!subteam^S1|@devs>","blocks":[` + richText(section(`{"type":"user","user_id":"U1"},{"type":"text","text":" "},
				{"type":"channel","channel_id":"C1"},{"type":"text","text":" "},{"type":"usergroup","usergroup_id":"S1"},{"type":"text","text":" "},
				{"type":"broadcast","range":"here"},{"type":"text","text":" "},{"type":"date","timestamp":86400},{"type":"emoji","name":"tada"}`)) + `]}`,
			"@ann #ops @devs @here 1970-01-02 00:00 UTC🎉",
		},
		{
			"styles, and text that is literal",
			`{"blocks":[` + richText(section(`{"type":"text","text":"a ","style":{"bold":true}},{"type":"link","url":"https://x.io","text":"b>","style":{"bold":true}},
				{"type":"text","text":" <@U1> &lt; "},{"type":"text","text":"c","style":{"code":true}}`)+
				`,{"type":"rich_text_quote","elements":[{"type":"text","text":"d\ne"}]},`+words("f")) + `]}`,
			"**a [b>](https://x.io)** <@U1> &lt; `c`\n> d\n> e\n\nf",
		},
		{
			"a table that the text lacks",
			`{"text":"Wind, with interactive elements","blocks":[` + richText(words("Wind")) +
				`,{"type":"table","rows":[[{"type":"raw_text","text":"City"}],[` + richText(words("Oslo")) + `,{"type":"raw_text","text":12}]]}]}`,
			"Wind\n\n| City | |\n|---|---|\n| Oslo | 12 |",
		},
		{
			"a text that the blocks lack",
			`{"text":"A new poll: Lunch?","blocks":[{"type":"header","text":{"type":"plain_text","text":"Lunch?"}},{"type":"section","text":{"type":"mrkdwn","text":"*Soup*"}}]}`,
			"A new poll: Lunch?\n**Soup**",
		},
		{
			"a forwarded message",
			`{"text":"note","attachments":[{"is_share":true,"from_url":"https://x.io/p1","author_id":"U1","text":"a\nb","files":[{"mode":"hidden_by_limit"}]},
				{"from_url":"https://x.io","text":"a preview"}]}`,
			"note\n> **ann**\n> a\n> b\n> 📎 (a file that Slack has hidden)",
		},
		{
			"titles",
			`{"attachments":[{"title":"load > 5 | web","title_link":"https://x.io/?a|b","fields":[{"title":"*Host*: ","value":"a"},{"title":"Alone"}],"image_url":"https://x.io/g.png"},
				{"title":"Down","title_link":"/#/alerts"},{"title":"<https://x.io/1|Job> failed","title_link":"https://x.io/2"}]}`,
			"[load > 5 | web](https://x.io/?a|b)\n**Host**: a\n**Alone**\nhttps://x.io/g.png\nDown\n[Job](https://x.io/1) failed\nhttps://x.io/2",
		},
		{
			"other blocks",
			`{"blocks":[{"type":"markdown","text":"*a* &lt;"},{"type":"image","image_url":"https://x.io/i","alt_text":"b"},{"type":"divider"},
				{"type":"actions","elements":[{"type":"button","style":"primary","url":"https://x.io/o","text":{"type":"plain_text","text":"Open"}}]}]}`,
			"*a* &lt;\n[b](https://x.io/i)\n[Open](https://x.io/o)",
		},
	} {
		var content slack.Content
		if err := json.Unmarshal([]byte(c.message), &content); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		if got := names.Markdown(content); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}
