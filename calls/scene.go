package calls

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/calls/audio"
	"teamroom/calls/device"
	"teamroom/calls/mesh"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// manyDamaged is how many of a machine's packets are damaged before that is said.
const manyDamaged = 5

// Person is someone in a call.
type Person struct {
	ID                                           room.PersonID
	Name                                         string
	Speaking, Muted, Away, Written, NoMicrophone bool
	Hushed                                       bool // their agents are
}

// State says in words how someone is in the call.
func (p Person) State() string {
	state := "listening"
	switch {
	case p.Away:
		return "stepped away"
	case p.NoMicrophone:
		return "listening, with no microphone"
	case p.Muted:
		state = "muted"
	case p.Speaking:
		state = "speaking"
	}
	return state + text.When(p.Written, ", written down")
}

// Hand is an agent's that is raised.
type Hand struct {
	Agent, Why string
}

// Scene is this machine's call as it stands.
type Scene struct {
	Team, Thread room.ID
	Space        room.SpaceID
	Label        string
	Since        time.Time
	// People begins with you.
	People []Person
	// Reading is the agents that are speaking.
	Reading  []string
	Hands    []Hand
	Problems []string
	// Opening says that a device has neither opened nor failed yet.
	Opening bool
}

// Scene returns the call that this machine is in, if it is in one.
func (p *Phone) Scene() (Scene, bool) {
	if s := p.session.Load(); s != nil {
		return s.scene(s.settings()), true
	}
	return Scene{}, false
}

// Farewell says why this machine's last call ended by itself, if that was just now.
func (c *Calls) Farewell() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.endedAt) > ringTime {
		return ""
	}
	return c.farewell
}

func (s *session) scene(settings Settings) Scene {
	state, me := s.store.Rules(), s.store.Me()
	voices, damaged := s.mixer.Heard()
	s.mu.Lock()
	v := Scene{Team: state.Team, Thread: s.call.Thread, Space: s.space, Label: state.Label(s.space, me.ID), Since: s.began}
	if len(s.call.Ever) > 0 {
		v.Since = s.call.Ever[0].Since
	}
	v.Opening = s.devices[device.Speaker] == device.State{} || !s.muted && s.devices[device.Microphone] == device.State{}
	problems := []error{s.devices[device.Microphone].Problem, s.devices[device.Speaker].Problem}
	for _, part := range slices.Sorted(maps.Keys(s.problems)) {
		problems = append(problems, s.problems[part])
	}
	you := peer{Seat: Seat{Person: me.ID}, presence: presence{Muted: s.muted, Hand: s.hand.raised, Voice: s.reading}, here: true}
	you.NoMicrophone = s.devices[device.Microphone].Name == "" && s.devices[device.Microphone].Problem != nil
	peers, voice := []peer{you}, s.voice
	for _, p := range s.kept() {
		peers = append(peers, *p)
	}
	s.mu.Unlock()

	voices[audio.Lane{}] = voice
	if settings.Write {
		deaf := settings.Deaf()
		peers[0].Written, problems = deaf == nil, append(problems, deaf)
	}
	var onTCP []string
	for i, p := range peers {
		name := state.Handle(p.Person)
		_, hushed := s.hushed.Load(voiceOf(p.Person))
		v.People = append(v.People, Person{p.Person, name, p.here && voices[audio.Lane{From: p.Device}].Speaking(), p.Muted, !p.here, p.Written, p.NoMicrophone, hushed})
		if p.Voice.Agent != "" {
			v.Reading = append(v.Reading, text.Line(room.Speaker(state.Handle(p.Voice.Person), p.Voice.Agent)))
		}
		if p.Hand.Agent != "" {
			v.Hands = append(v.Hands, Hand{text.Line(room.Speaker(name, p.Hand.Agent)), text.Clip(p.Hand.Why, maxWhy)})
		}
		switch {
		case i == 0 || !p.here || p.route.isRelayed():
		case s.net.Linked(p.Device).IsZero() && s.mesh.OnTCP(p.Device):
			problems = append(problems, whyUnheard(name, p, peers))
		case s.mesh.OnTCP(p.Device):
			onTCP = append(onTCP, name)
		}
		if damaged[p.Device] >= manyDamaged {
			problems = append(problems, fmt.Errorf("some of %s's sound arrives damaged, and is left out", name))
		}
	}
	problems = append(problems, s.relayNotices(peers[1:])...)
	if len(peers) == 1 {
		problems = append(problems, whyUnrung(s.net.CutOffFrom(room.TalkIn(s.space))))
	}
	if len(onTCP) > 0 {
		why := cmp.Or(s.mesh.Problem(), policyAdvice(s.mesh.UsesSparePort()))
		problems = append(problems, fmt.Errorf("sound to %s goes by TCP, which lags on a poor link; %w", strings.Join(onTCP, ", "), why))
	}
	for _, problem := range problems {
		if problem != nil {
			v.Problems = append(v.Problems, problem.Error())
		}
	}
	return v
}

// whyUnrung is the problem of a call that cannot get to some people who are online. With none, it is nil.
func whyUnrung(cutOff []string) error {
	if len(cutOff) == 0 {
		return nil
	}
	return fmt.Errorf("this call cannot ring %s, whom this machine reaches only through members outside the conversation; "+
		"`teamroom doctor` names what a connection needs, such as a Tailscale share", strings.Join(cutOff, ", "))
}

func policyAdvice(usesSparePort bool) error {
	ports := fmt.Sprintf(`"udp:%d"`, mesh.Port)
	if usesSparePort {
		ports += fmt.Sprintf(` and "udp:%s"`, mesh.SparePorts)
	}
	return fmt.Errorf(`unless their tailscaled runs in userspace, add %s to the "ip" of the team's grant in the tailnet's policy`, ports)
}
