package ssh

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/sync/tailnet"
)

const (
	// pairingTime is how long a code is good for.
	pairingTime = 10 * time.Minute
	// codeCount is how many codes of six digits there are.
	codeCount = 1_000_000
)

// device is one of the owner's that is paired, or that has a Code and waits to be.
type device struct {
	ID, Name, Login string
	Since           time.Time
	Code            string `json:"-"`
}

// state is ssh.json.
type state struct {
	On      bool
	Devices []device
}

// pairing knows which devices are let in, and which wait to be.
type pairing struct {
	saved   *kept.File[state]
	changed *wake.Signal

	mu      sync.Mutex
	pending []device
}

func (p *pairing) isOn() bool { return p.saved.Get().On }

func (p *pairing) setOn(on bool) error {
	return p.saved.Edit(func(saved *state) error {
		saved.On = on
		return nil
	})
}

func (p *pairing) isPaired(visitor tailnet.Visitor) bool {
	isVisitor := func(paired device) bool { return paired.ID == visitor.ID && paired.Login == visitor.Login }
	return p.isOn() && slices.ContainsFunc(p.saved.Get().Devices, isVisitor)
}

// awaitUnpaired returns nil once a device is no longer let in.
func (p *pairing) awaitUnpaired(ctx context.Context, visitor tailnet.Visitor) error {
	return p.changed.Until(ctx, func() (bool, error) { return !p.isPaired(visitor), nil })
}

// codeFor returns a device's code, which stays the same while it waits.
func (p *pairing) codeFor(visitor tailnet.Visitor) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropExpired()
	for _, waiting := range p.pending {
		if waiting.ID == visitor.ID {
			return waiting.Code
		}
	}
	number, _ := rand.Int(rand.Reader, big.NewInt(codeCount)) // this reader never fails
	code := fmt.Sprintf("%06d", number)
	p.pending = append(p.pending, device{ID: visitor.ID, Name: visitor.Name, Login: visitor.Login, Since: time.Now(), Code: code})
	p.changed.Fire()
	return code
}

// dropExpired is called with mu held.
func (p *pairing) dropExpired() {
	p.pending = slices.DeleteFunc(p.pending, func(waiting device) bool { return time.Since(waiting.Since) > pairingTime || !p.isOn() })
}

// waiting lists the devices that have been given a code.
func (p *pairing) waiting() []device {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropExpired()
	return slices.Clone(p.pending)
}

// devices lists those that are paired, and then those that wait.
func (p *pairing) devices() []device { return slices.Concat(p.saved.Get().Devices, p.waiting()) }

func (p *pairing) endWait(id string) {
	defer p.changed.Fire()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pending = slices.DeleteFunc(p.pending, func(waiting device) bool { return waiting.ID == id })
}

// approve pairs the device that shows a code.
func (p *pairing) approve(typed string) (device, error) {
	code := strings.NewReplacer(" ", "", "-", "").Replace(typed)
	waiting := p.waiting()
	at := slices.IndexFunc(waiting, func(candidate device) bool { return candidate.Code == code })
	if at < 0 {
		return device{}, errors.New("no device waits with that code; connect from it again, and give the code that it shows")
	}
	approved := waiting[at]
	approved.Code = ""
	approved.Since = time.Now()
	defer p.endWait(approved.ID)
	return approved, p.saved.Edit(func(saved *state) error {
		saved.Devices = append(saved.Devices, approved)
		return nil
	})
}

// revoke ends a device's pairing or its wait, and so its sessions. It takes the device's name or its id.
func (p *pairing) revoke(name string) (device, error) {
	all := p.devices()
	at := slices.IndexFunc(all, func(candidate device) bool { return room.SameName(name, candidate.Name) || name == candidate.ID })
	if at < 0 {
		return device{}, fmt.Errorf("there is no device %.40q; `teamroom ssh list` shows them", name)
	}
	revoked := all[at]
	defer p.endWait(revoked.ID)
	return revoked, p.saved.Edit(func(saved *state) error {
		saved.Devices = slices.DeleteFunc(saved.Devices, func(paired device) bool { return paired.ID == revoked.ID })
		return nil
	})
}
