//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/calls/mesh"
	"teamroom/calls/speech"
	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/sound"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// caller is a machine with a microphone and a speaker.
type caller struct {
	story.Hosted
	rig *sound.Rig
}

func callers(t testing.TB, mode tailnet.Mode, prepare func(i int, c caller), names ...string) (all []caller) {
	var machines []*story.Machine
	for i, h := range story.OnHosts(t, mode, names...) {
		c := caller{h, sound.NewRig(t)}
		if c.use(c.rig); prepare != nil {
			prepare(i, c)
		}
		all, machines = append(all, c), append(machines, c.Machine)
	}
	story.Team(machines...)
	return all
}

func (c caller) use(rig *sound.Rig) { c.Env = c.Env.Without("PULSE_SERVER").With(rig.Env) }

// meet has the first start a call, and the others join it.
func meet(space string, all ...caller) {
	all[0].Run("call", "--space", space)
	for _, c := range all[1:] {
		c.AwaitOutput("In a call", "call", "join")
	}
	for _, c := range all {
		story.Await(c.Machine, func(r api.Report) bool {
			return r.Call != nil && len(r.Call.People) == len(all) && !slices.ContainsFunc(r.Call.People, func(p api.InCall) bool { return p.Away })
		}, "status")
	}
}

// reaches has one hum until the others have heard it.
func (c caller) reaches(t testing.TB, hertz float64, others ...caller) {
	t.Helper()
	await.That(t, c.Name+" to be heard", func() bool {
		c.rig.Say(sound.Tone(hertz, time.Second/2))
		return !slices.ContainsFunc(others, func(o caller) bool { return !sound.Has(o.rig.Heard(), hertz) })
	})
}

const sphinx = "pocketsphinx_continuous -infile {file} -logfn /dev/null"

func programs(t testing.TB) speech.Programs {
	return speech.Programs{Env: []string{"PATH=/usr/bin"}, Folder: t.TempDir(), Transcriber: sphinx, Voice: "flite -voice rms -o {file} -f /dev/stdin"}
}

func spoken(t testing.TB, words string) []float32 {
	voice, err := programs(t).Speak(t.Context(), 0, words)
	if err != nil {
		t.Fatal(err)
	}
	return append(voice, make([]float32, audio.Rate)...)
}

func recognise(t testing.TB, heard []float32) string {
	words, err := programs(t).Transcribe(t.Context(), heard)
	if err != nil {
		t.Fatal(err)
	}
	return words
}

// hears has speak make some words sound until they are recognised at the speaker. A busy machine's devices
// drop sound now and then, and the recogniser makes the same of a recording however often it is asked.
func (c caller) hears(t testing.TB, words string, speak func()) {
	t.Helper()
	const tries = 6
	for range tries {
		c.rig.Forget()
		speak()
		c.rig.Say(make([]float32, audio.Rate/2)) // for the end of it to arrive
		recognised := recognise(t, c.rig.Heard())
		if strings.Contains(recognised, words) {
			return
		}
		t.Logf("%s's speaker played %q", c.Name, recognised)
	}
	t.Fatalf("%q was not recognised at %s's speaker in %d tries", words, c.Name, tries)
}

func TestACallOfThree(t *testing.T) {
	all := callers(t, tailnet.TUN, nil, "rin", "sam", "theo", "uma")
	rin, sam, theo, uma := all[0], all[1], all[2], all[3]
	rin.Run("space", "create", "--private", "core")
	rin.Run("space", "invite", "--yes", "--space", "core", "sam, theo")
	sams := sam.Open(100, 30)
	rin.Run("call", "--space", "core")
	sams.See("◆ rin is calling in #core")
	sams.Type(term.CtrlX, "y")
	sams.See("rin is calling in #core", "Join", "Decline")
	if got := sam.rig.Control("list", "short", "source-outputs"); strings.Count(got, "protocol-native") != 1 {
		t.Errorf("a ringing call has opened the microphone:\n%s", got)
	}
	sams.Type("1", term.Enter)
	sams.See("mic on", "rin  listening", "teamroom call model")
	sams.Wrote("\x1b]2;● mic on")
	meet("core", rin, sam, theo)
	uma.Refused("no space", "call", "join", "--space", "core")
	uma.Refused("no call", "call", "join")

	sentence := spoken(t, "Please look at the second test before lunch.")
	sam.hears(t, "second test", func() { rin.rig.Say(sentence) })
	theo.hears(t, "second test", func() { rin.rig.Say(sentence) })
	sams.Wrote("▶rin")
	if audio.Level(uma.rig.Heard()) > 0 || strings.Contains(rin.Run("status"), "TCP") {
		t.Errorf("an outsider heard it, or it did not go by UDP:\n%s", rin.Run("status"))
	}

	sams.Type(term.CtrlX, " ")
	sams.See("⊖ muted")
	rin.AwaitOutput("sam: muted", "status")
	rin.rig.Forget()
	sam.rig.Say(sound.Tone(700, time.Second))
	if level := audio.Level(rin.rig.Heard()); level > 0 {
		t.Errorf("muted, sam was heard at %v", level)
	}
	sams.Type(term.CtrlX, " ")
	sams.See("mic on")
	sams.Type(term.CtrlX, "w")
	sams.Wrote("Your microphone is still on")
	sam.reaches(t, 1100, rin, theo)

	theo.Host.Cut()
	rin.rig.Say(sound.Tone(300, 5*time.Second))
	theo.Host.Heal()
	rin.reaches(t, 1500, theo)
	theo.reaches(t, 1900, rin, sam)

	theo.Host.BlockUDP(mesh.Port)
	theo.AwaitOutput(`add "udp:47991"`, "status")
	theo.reaches(t, 2300, rin, sam)
	rin.reaches(t, 2700, theo)

	// A headset is chosen, and then unplugged.
	headset := rin.rig.Control("load-module", "module-null-sink", "sink_name=headset", "sink_properties=device.description=Headset")
	rin.Run("config", "speaker", "headset")
	story.Await(rin.Machine, func(d api.Device) bool { return d.Name == "Headset" && d.Chosen }, "call", "devices")
	rin.rig.Control("unload-module", headset)
	rin.AwaitOutput(`"headset" is not there`, "status")
	sam.reaches(t, 3100, rin)

	sam.Refused("only the person who started a call, or an admin", "call", "end", "--yes")
	rin.Run("call", "end", "--yes")
	for _, c := range all[:3] {
		story.Await(c.Machine, func(r api.Report) bool { return r.Call == nil }, "status")
	}
	theo.AwaitText("core", "The call has ended, after")
}

func TestACallInUserspace(t *testing.T) {
	all := callers(t, tailnet.Userspace, nil, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Run("call", "--to", "sam")
	sam.AwaitOutput("In a call", "call", "join")
	rin.reaches(t, 500, sam)
	sam.reaches(t, 900, rin)
	sam.AwaitOutput("userspace", "status")
	sam.Run("call", "leave")
	story.Await(rin.Machine, func(r api.Report) bool { return r.Call == nil }, "status")

	await.That(t, "the test of the devices to play back what it heard", func() bool {
		wait := rin.Begin(rin.Command("call", "test"))
		rin.rig.Say(sound.Tone(1300, 3*time.Second))
		r := wait()
		t.Logf("the test of the devices gave %+v", r)
		return strings.Contains(r.Out, "Desk heard up to") && sound.Has(rin.rig.Heard(), 1300)
	})
	rin.rig.Control("load-module", "module-null-sink", "sink_name=other") // it would deadlock on the two channels of one
	rin.rig.Control("load-module", "module-echo-cancel", "aec_method=webrtc", "source_master=mic", "sink_master=other")
	if got := rin.Run("call", "devices"); strings.Count(got, "chosen") != 2 || slices.ContainsFunc(story.Rows[api.Device](rin.Machine, "call", "devices"), func(d api.Device) bool {
		return d.Chosen && !strings.Contains(d.Name, "echo cancelled")
	}) {
		t.Errorf("the system's echo canceller is not chosen:\n%s", got)
	}
}

const twoItems = `{"summary":"The cache stays.","items":[{"text":"Add a cache test","space":"weather","why":"the code is there","or":["general"],"done_when":"it passes"},` +
	`{"text":"Announce it","space":"general","needs":[1]}]}`

func inCall(request string) model.Step {
	switch has := func(s string) bool { return strings.Contains(request, s) }; {
	case has("Write this call's notes"):
		return model.Say(twoItems)
	case has("It was spoken in the call") && has("for one hour"):
		return model.Say("We decided to keep it for one hour.")
	case has("It was spoken in the call"):
		return model.Say(strings.Repeat("There is a great deal to say about that. ", 15))
	}
	return model.Say("Done.")
}

func TestAnAgentInTheCall(t *testing.T) {
	var scripted *model.Model
	all := callers(t, tailnet.TUN, func(i int, c caller) {
		if i == 0 {
			scripted = c.InstallClaude()
			scripted.Improvise(inCall)
		}
		c.Install("flite")
		c.Install("pocketsphinx_continuous")
		c.Write(".teamroom/self/config.yaml", "transcriber: "+sphinx+"\n")
	}, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	meet("general", rin, sam)
	until := func(c caller, words, written string) {
		t.Helper()
		voice := spoken(t, words)
		await.That(t, written+" to be written down", func() bool {
			before := rin.Run("call", "transcript")
			c.rig.Say(voice)
			await.Until(func() bool { return rin.Run("call", "transcript") != before })
			return strings.Count(rin.Run("call", "transcript"), written) > strings.Count(before, written)
		})
	}
	until(sam, "We will keep it for one hour.", "for one hour")
	const answer = "rin·claude: We decided to keep it for one hour."
	answers := func() int { return strings.Count(sam.Run("call", "transcript"), answer) }
	sam.hears(t, "we decided to", func() {
		before := answers()
		until(rin, "Claude, what did we decide about the cache?", "rin: claude what")
		await.That(t, "the answer in sam's transcript", func() bool { return answers() > before })
		// The machine that reads says so before it writes the answer down, and the others are told later.
		story.Await(rin.Machine, func(r api.Report) bool { return len(r.Call.Reading) == 0 }, "status")
	})

	rin.Run("call", "leave")
	sam.Run("call", "leave")
	notes := story.Rows[api.Notes](sam.Machine, "call", "notes")[0]
	if notes.Summary != "The cache stays." || len(notes.Items) != 2 || notes.Items[0].Space != "weather" || strings.Count(scripted.Heard(), "Write this call's notes") != 1 {
		t.Fatalf("the notes are %+v", notes)
	}
	sam.Refused("you have no agent", "call", "run")
	sam.Refused("there is no item", "call", "run", "1,3")
	gate := make(chan struct{})
	scripted.Play(model.Say("Tested.").Until(gate))
	rins := rin.Open(100, 30)
	rins.Type("/call notes", term.Enter)
	rins.See("The cache stays.", "[✓] 1. Add a cache test", "or in #general", "Done when: it passes", "After 1")
	rins.Type("To an agent", term.Enter, "claude", term.Enter)
	rins.See("working", "handed")
	if strings.Contains(sam.Run("read", "--space", "general"), "Announce it") {
		t.Error("an item went before the one that it waits for")
	}
	close(gate)
	story.Await(sam.Machine, func(n api.Notes) bool { return n.Items[0].State == "done" && n.Items[1].State == "done" }, "call", "notes")
	sam.AwaitText("weather", "Tested.")
}

// TestSpokenWishes has a script for a transcriber, as pocketsphinx knows no names.
func TestSpokenWishes(t *testing.T) {
	var scripted *model.Model
	all := callers(t, tailnet.TUN, func(i int, c caller) {
		if i == 0 {
			scripted = c.InstallClaude()
			scripted.Improvise(inCall)
		}
		c.Install("flite")
		hear := c.Write("hear", "#!/bin/sh\necho \"$1\" >~/told; read -r words <~/words || { echo no words >&2; exit 3; }; echo \"$words\"\n")
		c.Write(".teamroom/self/config.yaml", "transcriber: "+hear+" {vocabulary}\nvocabulary: [bbolt, gusts]\n")
	}, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Run("meeting", "review", "sam")
	meet("review", rin, sam)
	sam.Refused("Leave the call in #review", "call", "--space", "general")
	babble := append(sound.Babble(1, time.Second), make([]float32, audio.Rate)...)
	say := func(words string) {
		t.Helper()
		sam.Write("words", words+"\n")
		sam.rig.Say(babble)
		rin.AwaitOutput(words, "call", "transcript")
	}
	sam.rig.Say(babble)
	sam.AwaitOutput("hear failed: exit status 3 no words", "status")
	say("We should cache the gusts.")
	if told, _ := os.ReadFile(filepath.Join(sam.Home, "told")); string(told) != "bbolt, gusts\n" {
		t.Errorf("its vocabulary was %q", told)
	}
	say("Yeah.")
	say("Make that an action item.")
	rin.AwaitText("review", "Action item: We should cache the gusts.")
	say("Rin's Claude, take it.")
	sam.AwaitText("review", "Done.")

	// Its answer is most of a minute long, and ends when rin talks.
	say("Rin's Claude, what do you think?")
	reading := func(n int) {
		story.Await(rin.Machine, func(r api.Report) bool { return len(r.Call.Reading) == n }, "status")
	}
	reading(1)
	rin.Run("config", "write_my_words", "off")
	sam.AwaitOutput("rin: listening\n", "status")
	rin.Run("call", "hush", "rin")
	await.That(t, "rin to hear no more of it", func() bool {
		rin.rig.Forget()
		rin.rig.Say(make([]float32, audio.Rate/2))
		return audio.Level(rin.rig.Heard()) < 0.001
	})
	reading(1)
	rin.rig.Say(slices.Concat(sound.Babble(2, 2*time.Second), make([]float32, audio.Rate)))
	if r := story.Rows[api.Report](sam.Machine, "status")[0]; len(r.Call.Reading) > 0 {
		t.Error("it goes on when talked over")
	}

	rin.Run("agent", "owner-only", "claude")
	sam.AwaitOutput("only rin", "agents")
	asked := len(scripted.Requests())
	say("Rin's Claude, is that all?")
	if sam.AwaitOutput("Note: rin·claude", "status"); len(scripted.Requests()) != asked {
		t.Error("a spoken question got past the agent's rules")
	}
	rin.Refused("ends for everyone", "meeting", "end", "review")
	rin.Run("meeting", "end", "--yes", "review")
	sam.AwaitText("review", "The cache stays.")
}

func TestACallWithNoSound(t *testing.T) {
	rin := story.Alone(t, "rin")
	if got := rin.Run("call"); !strings.Contains(got, "this machine has no") {
		t.Errorf("with no device: %s", got)
	}
	rin.Run("say", "still here")
	rin.Run("call", "leave")
	rin.Refused("this machine has no", "call", "test")
	rin.Stop()

	rin.Program = filepath.Join(rin.Home, "teamroom")
	build := exec.Command("go", "build", "-ldflags=-w", "-o", rin.Program, "teamroom")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got := rin.Run("call"); !strings.Contains(got, "built without cgo") {
		t.Errorf("with no cgo: %s", got)
	}
}
