package mailbox

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// Carrier is this machine's side of being the mailbox. While it is not, it holds nothing and takes nothing.
type Carrier struct {
	store *store.Store
	dir   string
	log   *slog.Logger
	// Changed fires when an edition changes.
	Changed wake.Signal

	mu  sync.Mutex
	box *box // nil until it is first used
	// uploads has the large envelope that each sender is part of the way through.
	uploads  map[room.DeviceID]*upload
	since    room.ID
	editions map[room.DeviceID]uint64
}

type upload struct {
	file *os.File
	header
	written int64
}

// NewCarrier returns one that keeps letters in a folder.
func NewCarrier(st *store.Store, dir string, log *slog.Logger) *Carrier {
	return &Carrier{store: st, dir: dir, log: log, uploads: map[room.DeviceID]*upload{}, editions: map[room.DeviceID]uint64{}}
}

// Edition changes whenever a device has reason to ask again: there is a letter for it, or room for one of its own.
// It is zero while this machine is not the mailbox.
type Edition struct {
	since room.ID
	count uint64
}

// EditionFor returns a device's.
func (c *Carrier) EditionFor(device room.DeviceID) Edition {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.since.IsZero() {
		return Edition{}
	}
	return Edition{c.since, c.editions[device]}
}

func (c *Carrier) notify(device room.DeviceID) {
	c.editions[device]++
	c.Changed.Fire()
}

// access is who may use this machine as the mailbox: nobody, unless it is that.
type access struct {
	Settings
	// people has the owner of each device that may.
	people map[room.DeviceID]room.PersonID
}

func readAccess(tx *store.Tx) access {
	settings := Current(tx)
	if settings.Device != tx.Device() {
		return access{}
	}
	people := map[room.DeviceID]room.PersonID{}
	for _, device := range tx.Rules().Devices() {
		if mayUse(tx, device.ID) {
			people[device.ID] = device.Person
		}
	}
	return access{Settings: settings, people: people}
}

func (a access) allows(device room.DeviceID) bool { return !a.people[device].IsZero() }

// withBox calls use with the lock held and the box open. Access is read under the lock, so that a sweep misses no letter.
func (c *Carrier) withBox(use func(access) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	who, err := store.Read(c.store, readAccess)
	if err != nil {
		return err
	}
	if c.box == nil {
		if c.box, err = openBox(c.dir); err != nil {
			return err
		}
	}
	return use(who)
}

// Run sweeps whenever the team's rules or the mailbox's settings change, and each hour, until ctx ends.
func (c *Carrier) Run(ctx context.Context) error {
	var swept version
	for {
		changed := c.store.Changed().Next()
		now, err := store.Read(c.store, versionOf)
		if err != nil {
			return err
		}
		if now != swept {
			if err := c.Sweep(); err != nil {
				return err
			}
			swept = now
		}
		select {
		case <-changed:
		case <-time.After(wake.OnBeat(time.Hour)):
		case <-ctx.Done():
			return nil
		}
	}
}

// Sweep deletes the letters that are too old, and those from or for a device that may not use the mailbox.
func (c *Carrier) Sweep() error {
	return c.withBox(func(who access) error {
		if who.Since != c.since {
			c.since = who.Since
			c.Changed.Fire()
		}
		oldest := c.store.Now().Add(-KeepFor)
		return c.remove(room.DeviceID{}, func(h header) bool { return !who.allows(h.from) || !who.allows(h.to) || h.time().Before(oldest) })
	})
}

// remove deletes letters at a device's wish, and tells their other senders that there is room.
func (c *Carrier) remove(by room.DeviceID, picked func(header) bool) error {
	removed, err := c.box.remove(picked)
	for _, h := range removed {
		if h.from != by {
			c.notify(h.from)
		}
	}
	return err
}

// Disconnected drops what a device had begun to leave.
func (c *Carrier) Disconnected(device room.DeviceID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropUpload(device)
}

func (c *Carrier) dropUpload(from room.DeviceID) {
	if unfinished := c.uploads[from]; unfinished != nil {
		discard(unfinished.file)
		delete(c.uploads, from)
	}
}

// Answer carries out a device's request. A device that may not use the mailbox finds it empty.
func (c *Carrier) Answer(from room.DeviceID, request Request) (reply Reply) {
	err := c.withBox(func(who access) error {
		if !who.allows(from) {
			reply.Outcomes = slices.Repeat([]Outcome{Refused}, len(request.Leave))
			return nil
		}
		c.withdrawAndDiscard(from, request)
		for _, piece := range request.Leave {
			reply.Outcomes = append(reply.Outcomes, c.take(who, from, piece))
		}
		if request.ListAfter != nil {
			reply.Listed = c.list(from, *request.ListAfter)
		}
		if request.CollectAfter != nil {
			reply.Collected = c.collect(from, *request.CollectAfter)
		}
		if request.Read != nil {
			reply.Data = c.read(from, *request.Read)
		}
		return c.box.flush()
	})
	if err != nil {
		c.log.Error("cannot use the mailbox's folder", "why", err)
		return Reply{Outcomes: slices.Repeat([]Outcome{Full}, len(request.Leave))}
	}
	return reply
}

func (c *Carrier) withdrawAndDiscard(from room.DeviceID, request Request) {
	picked := map[Number]bool{}
	for _, name := range request.Withdraw {
		if number, found := c.box.numbers[sentName{from, name}]; found {
			picked[number] = true
		}
	}
	for _, number := range request.Discard {
		if h, found := c.box.find(number); found && h.to == from {
			picked[number] = true
		}
	}
	if len(picked) == 0 {
		return
	}
	if err := c.remove(from, func(h header) bool { return picked[h.number] }); err != nil {
		c.log.Warn("cannot delete a letter", "why", err)
	}
}

func (c *Carrier) list(from room.DeviceID, after Number) (listed []Listed) {
	for _, h := range c.box.after(after) {
		if h.from == from && len(listed) < maxListed {
			listed = append(listed, Listed{Number: h.number, Name: h.name})
		}
	}
	return listed
}

func (c *Carrier) collect(to room.DeviceID, after Number) (collected []Collected) {
	size := 0
	for _, h := range c.box.after(after) {
		if size >= MaxPiece || len(collected) == maxListed {
			break
		}
		if h.to != to {
			continue
		}
		next := Collected{Number: h.number, Size: h.size}
		if h.size <= MaxPiece {
			next.Envelope = c.read(to, Reading{Number: h.number, Size: MaxPiece})
		}
		size += len(next.Envelope)
		collected = append(collected, next)
	}
	return collected
}

// read gives as much as the disk does. The recipient then finds the letter damaged, and discards it.
func (c *Carrier) read(to room.DeviceID, at Reading) []byte {
	h, found := c.box.find(at.Number)
	if !found || h.to != to {
		return nil
	}
	data, err := c.box.read(h, at.Offset, min(at.Size, MaxPiece))
	if err != nil {
		c.log.Warn("cannot read a letter", "why", err)
	}
	return data
}

// Usage is what the mailbox holds of one person's.
type Usage struct {
	Letters int
	Bytes   int64
}

// Usage returns what each person has waiting.
func (c *Carrier) Usage() (map[room.PersonID]Usage, error) {
	usage := map[room.PersonID]Usage{}
	err := c.withBox(func(who access) error {
		for _, h := range c.box.letters {
			if person, isAllowed := who.people[h.from]; isAllowed {
				usage[person] = Usage{Letters: usage[person].Letters + 1, Bytes: usage[person].Bytes + sizeOnDisk(h.size)}
			}
		}
		return nil
	})
	return usage, err
}
