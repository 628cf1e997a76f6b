package ledger_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/store"
)

// inShop returns a machine whose client is in the folder of the space shop, and a teammate.
func inShop(t *testing.T) (*harness.Machine, *crew.Member) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	m.Client.Dir = m.Repository("shop")
	m.Run("space add shop .")
	return m, sam
}

// decide has a teammate announce a decision about some files of the space shop.
func decide(t *testing.T, m *harness.Machine, teammate *crew.Member, words, glob string) {
	teammate.Take(m.Owner())
	shop := harness.Call(m, api.Say, api.SayInput{Text: "hello"})
	stream := m.Owner().Stored(shop.ID).Stream
	err := teammate.Update(func(tx *store.Tx) error {
		item := ledger.Item{Sort: ledger.Decision, Paths: []string{glob}, For: tx.Me().ID}
		_, err := ledger.Announce(tx, room.Header{Stream: stream}, words, item, 0, words)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	m.Owner().Take(teammate)
}

func TestWorkIsStartedPlannedAndFinished(t *testing.T) {
	m, _ := inShop(t)
	m.Refuse("finish", "no piece of work is open")
	m.Expect("start the site", "Started that in #shop.")
	m.Refuse("start The Site", "is open already")

	m.Refuse("plan", "give --assign, --files or --contract")
	m.Refuse("plan --assign sam", `give "sam" as PERSON=...`)
	m.Refuse("plan --contract nowhere.md", "there is no file")
	m.Refuse("plan --contract "+m.Write("empty.md", " \n"), "it is empty")
	m.Expect("plan --assign rin=home --files 'sam=src/**' --contract "+m.Write("c.md", "ids: uuid"), `Planned "the site".`, "teamroom ratify")
	if own := harness.Call(m, api.Assignment, api.InSpace{}).Text; own != `Your slice of "the site": "home".` {
		t.Errorf("the assignment is %s", own)
	}
	m.Expect("announce --done home It is on main", "Announced in #shop.")
	m.Expect("brief", `rin: "home" (done)`, `sam: the files ["src/**"]`, "Proposed for it")
	m.Expect("finish", `"the site" is finished.`)

	m.Run("space create pay --with rin")
	m.Run("start --space pay salaries")
	m.Refuse("plan --space pay --assign sam=all", "sam is not in")
}

func TestRatifyingAsksBeforeItReplacesOrPublishes(t *testing.T) {
	m, _ := inShop(t)
	first := m.Write("first.md", "ids: uuid")
	m.Refuse("ratify world", "give work, space or team")
	m.Run("start the site")
	m.Refuse("ratify", "no contract is proposed")
	m.Expect("ratify --contract "+first, "Ratified for this work.")
	m.Expect("ratify --contract "+first, "That is the contract for this work already.")
	m.Refuse("ratify --contract "+m.Write("second.md", "ids: slugs"), "Replace the contract that was ratified for this work?")
	m.Expect("brief", "> ids: uuid")
	m.Expect("ratify space --contract "+first, "Ratified for #shop.")

	m.Run("space create pay --with rin")
	m.Refuse("ratify team --space pay --contract "+first, "guests too")
	m.Expect("ratify team --contract "+first, "Ratified for the whole team.")
}

func TestAnnouncementsAreListedReportedAndMirrored(t *testing.T) {
	m, _ := inShop(t)
	m.Write("shop/web/src/main.js", "")
	m.Client.Dir = filepath.Join(m.Home, "shop", "web")
	input := api.AnnounceInput{Text: "Dates are UTC", Key: "dates", Paths: []string{"src/**"}, Tokens: []string{"a, b"}}
	entry := harness.Call(m, api.Announce, input)
	if !slices.Equal(entry.Paths, []string{"web/src/**"}) || !slices.Equal(entry.Tokens, []string{"a", "b"}) || entry.Version != 1 {
		t.Errorf("the entry is %+v", entry)
	}
	m.Refuse("announce --key dates Dates are local", "rin holds the key")
	m.Refuse("announce --intent --done home both", "give either --intent or --done")
	m.Expect("announce --key dates --expect 1 Dates are TAI", "version 2")
	m.Expect("ledger", "Dates are UTC", "replaced", "Dates are TAI")
	m.Expect("status", "#shop  rin: Dates are TAI")

	m.Refuse("ledger --mirror maybe", "give --mirror on or off")
	m.Refuse("ledger --space general --mirror on", "no folder on this machine")
	m.Expect("ledger --mirror on", "for you to commit")
	m.Run("announce Prices are in cents")
	await.That(t, "the mirror", func() bool { return strings.Contains(m.Read("shop/"+ledger.MirrorFile), "in cents") })
	m.Expect("ledger --mirror off", "no longer mirrored")
	m.Choose(m.Sheet(api.SpaceSheet, "shop"), "Brief", "")
}

func TestAnAgentIsHeldToItsSpaceAndCatchesUpOnce(t *testing.T) {
	m, sam := inShop(t)
	decide(t, m, sam, "Dates are UTC", "src/**")
	agent := m.AsAgent("claude", "one")
	if answer := harness.Call(agent, api.Heartbeat, api.HeartbeatInput{Doing: "the cart"}).Text; !strings.Contains(answer, "has 1 entry") {
		t.Errorf("a heartbeat is answered with %q", answer)
	}
	m.Expect("brief", `At work just now: rin·claude, on "the cart".`)
	agent.Expect("catch-up", "Dates are UTC")
	agent.Expect("catch-up", "Nothing is new in #shop.")

	agent.Refuse("brief --space general", "no such space or message that you may see")
	m.Run("config agents_see spaces")
	agent.Expect("brief --space general", "The brief of #general")
	agent.Refuse("announce --space general Tabs", "only in your own space")
}

func TestAnEditIsDeniedOnceForEachSession(t *testing.T) {
	m, sam := inShop(t)
	decide(t, m, sam, "Dates are UTC", "src/**")
	edit := func(session, file string) string {
		return harness.Call(m.AsAgent("claude", session), api.PreEdit, api.EditHook{Paths: []string{filepath.Join(m.Home, file)}})
	}
	for _, session := range []string{"one", "two"} {
		if other := edit(session, "shop/README.md"); other != "" {
			t.Errorf("another file's edit is told %q", other)
		}
		if first := edit(session, "shop/src/a.go"); !strings.Contains(first, "Dates are UTC") {
			t.Errorf("the first edit is told %q", first)
		}
		if retry := edit(session, "shop/src/a.go"); retry != "" {
			t.Errorf("its retry is told %q", retry)
		}
	}
	if refusal := edit("one", ".teamroom/self/config.yaml"); !strings.Contains(refusal, "no agent changes") {
		t.Errorf("an edit of the owner's settings is told %q", refusal)
	}
}
