//go:build e2e && linux

package e2e

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"teamroom/calls/mesh"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/sound"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// takePort has another program answer on one of a host's TCP ports.
func takePort(t *testing.T, h story.Hosted, port string) (listener net.Listener) {
	t.Helper()
	if err := h.Host.Do(func() (err error) { listener, err = net.Listen("tcp", ":"+port); return err }); err != nil {
		t.Fatal(err)
	}
	go func() { _ = http.Serve(listener, http.NotFoundHandler()) }()
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// strangers returns callers who are in no team yet, and what the last of them sends and receives by TCP.
func strangers(t *testing.T, names ...string) (all []caller, lastOnes *tailnet.Capture) {
	t.Helper()
	for _, h := range story.OnHosts(t, tailnet.TUN, names...) {
		c := caller{h, sound.NewRig(t)}
		c.use(c.rig)
		all = append(all, c)
	}
	return all, all[len(all)-1].Host.Capture()
}

// awaitUDP waits until a second of a call passes with too little on a host's TCP connections to be sound.
func awaitUDP(t *testing.T, c caller, tcp *tailnet.Capture) {
	t.Helper()
	const halfASecondOfSound = 2000 // bytes
	await.That(t, "sound to go by UDP", func() bool {
		before := len(tcp.Messages())
		c.rig.Say(sound.Tone(300, time.Second))
		return len(tcp.Messages())-before < halfASecondOfSound
	})
}

func TestThreeQuarantinedTailnetsTalkAndCall(t *testing.T) {
	all, theosTCP := strangers(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	control := rin.Host.Control
	control.Separate()
	sam.Refused("have them share their machine with sam@example.com", "join", rin.Run("invite", "sam"))
	control.Share("rin", "sam")
	control.Share("rin", "theo")
	story.Team(rin.Machine, sam.Machine, theo.Machine)
	exchange(sam.Hosted, theo.Hosted)
	sam.AwaitOutput(`one share is missing: theo shares the machine "theo" with sam@example.com, `+
		`or you share the machine "sam" with theo@example.com`, "doctor")

	// rin's machine can only answer, so it is for the others to find it again.
	rin.Stop()
	rin.Start()
	exchange(rin.Hosted, theo.Hosted)
	theo.Stop()
	rin.AwaitOutput("warn  theo's theo: their machine has not connected, and only their side can dial", "doctor")
	theo.Start()

	meet("general", rin, sam, theo)
	sam.AwaitOutput("you and theo hear each other through rin", "status")
	rin.AwaitOutput("your machine passes on the sound of", "status")
	sam.reaches(t, 500, rin, theo)
	theo.reaches(t, 900, rin, sam)
	rin.reaches(t, 1300, sam, theo)
	awaitUDP(t, theo, theosTCP)

	// Once rin has left the call, rin's machine passes on messages and no sound.
	rin.Run("call", "leave")
	sam.AwaitOutput("you and theo cannot hear each other", "status")
	exchange(sam.Hosted, theo.Hosted)
	sam.rig.Say(sound.Tone(1700, time.Second))
	if sound.Has(theo.rig.Heard(), 1700) {
		t.Error("sound passed through a machine outside the call")
	}
	rin.Run("call", "join")
	sam.reaches(t, 2100, theo)

	control.Share("theo", "sam")
	sam.AwaitOutput("ok    theo's theo: connected", "doctor")
	await.That(t, "the call to drop its relay", func() bool { return !strings.Contains(sam.Run("status"), "through rin") })
	rin.Stop()
	sam.reaches(t, 2500, theo)
	theo.reaches(t, 2900, sam)
}

func TestAQuarantinedMachineWhosePortsAreTaken(t *testing.T) {
	all, samsTCP := strangers(t, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Host.Control.Separate()
	rin.Host.Control.Share("rin", "sam")
	squatter := takePort(t, rin.Hosted, "47990")
	var udp *net.UDPConn
	if err := rin.Host.Do(func() (err error) { udp, err = net.ListenUDP("udp", &net.UDPAddr{Port: mesh.Port}); return err }); err != nil {
		t.Fatal(err)
	}
	defer udp.Close()

	story.Team(rin.Machine, sam.Machine)
	rin.AwaitOutput("port 47990 was taken, so this machine listens on 47970", "doctor")
	meet("general", rin, sam)
	rin.reaches(t, 500, sam)
	sam.reaches(t, 900, rin)
	awaitUDP(t, sam, samsTCP)
	rin.Run("call", "end", "--yes")

	// rin's machine cannot dial to tell of a move, to the usual port or from it.
	rin.Stop()
	_ = squatter.Close()
	exchange(rin.Hosted, sam.Hosted)
	rin.Stop()
	takePort(t, rin.Hosted, "47990")
	exchange(rin.Hosted, sam.Hosted)
}

func TestAMachineWithOnlyIPv6(t *testing.T) {
	all, theosTCP := strangers(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	rin.Host.Control.RemoveIPv4("theo")
	// With their shields up, sam and theo can only dial, so theo dials rin's second address.
	tailnet.SetShields(t, sam.Host.Client, true)
	tailnet.SetShields(t, theo.Host.Client, true)
	story.Team(rin.Machine, sam.Machine, theo.Machine)
	sam.AwaitOutput("warn  connection: this machine has Tailscale's shields up", "doctor")
	sam.Refused("shields up", "invite", "--device")

	tailnet.SetShields(t, theo.Host.Client, false)
	sam.AwaitOutput("ok    theo's theo: connected", "doctor")
	meet("general", rin, sam, theo)
	theo.reaches(t, 500, rin, sam)
	sam.reaches(t, 900, theo)
	awaitUDP(t, theo, theosTCP)
}

func TestADaemonThatRestartsInACallIsOnUDPAgain(t *testing.T) {
	all, samsTCP := strangers(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(rin.Machine, sam.Machine)
	meet("general", rin, sam)
	rin.Stop()
	rin.Start()
	rin.AwaitOutput("In a call", "status")
	sam.reaches(t, 500, rin)
	awaitUDP(t, sam, samsTCP)
	if status := rin.Run("status") + sam.Run("status"); strings.Contains(status, "by TCP") {
		t.Errorf("they are told\n%s", status)
	}
}

func TestAPairWithNoShareIsToldWhyTheirOwnConversationWaits(t *testing.T) {
	all, _ := strangers(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	control := rin.Host.Control
	control.Separate()
	control.Share("rin", "sam")
	control.Share("rin", "theo")
	story.Team(rin.Machine, sam.Machine, theo.Machine)
	exchange(sam.Hosted, theo.Hosted)

	const cause = "reaches theo only through other members"
	if said := sam.Try("dm", "theo", "lunch?"); !strings.Contains(said.Err, cause) || !strings.Contains(said.Err, "teamroom doctor") {
		t.Errorf("dm gave %+v", said)
	}
	sam.AwaitOutput(cause, "status")
	sam.AwaitOutput("this call cannot ring theo", "call", "--to", "theo")

	control.Share("theo", "sam")
	theo.AwaitOutput("lunch?", "read", "--to", "sam")
	if status := sam.Run("status"); strings.Contains(status, "only through") {
		t.Errorf("with the share, sam is told\n%s", status)
	}
}

func TestAnInviteOutlastsTheInvitersPort(t *testing.T) {
	all := story.OnHosts(t, tailnet.TUN, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	forSam := rin.Run("invite", "sam")
	rin.Stop()
	squatter := takePort(t, rin, "47990")
	forTheo := rin.Run("invite", "theo")
	rin.AwaitOutput(":47970\n", "doctor")
	rin.Refused("this machine made that invite", "join", forSam)
	sam.Run("join", forSam)

	rin.Stop()
	_ = squatter.Close()
	rin.AwaitOutput(":47990\n", "doctor")
	theo.Run("join", forTheo)
	exchange(sam, theo)
}

func TestAMachineThatTakesNoConnectionSaysSoFirst(t *testing.T) {
	all := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(rin.Machine, sam.Machine)
	rin.Stop()
	tailnet.SetShields(t, rin.Host.Client, true)
	tailnet.SetShields(t, sam.Host.Client, true)
	rin.Start()
	rin.AwaitOutput("fail  sam's sam: their machine cannot dial this one, as this machine has Tailscale's shields up", "doctor")
	rin.AwaitOutput("shields up", "status")

	tailnet.SetShields(t, rin.Host.Client, false)
	exchange(rin, sam)
}
