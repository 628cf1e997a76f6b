package choice

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
)

// published has a device's lists by engine. In its owner's own stream that is all of them, and in the team's what is lent.
// A device's last one in each counts.
const published room.KindOf[map[string]List] = "agent.models"

// maxPublished is how many models of all engines one event has, so that it stays within an event's size.
const maxPublished = 200

const viewName = "agents.choices"

// View indexes the lists that machines publish, and what threads are set to.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{published.Kind(), set.Kind()}, Apply: index}
}

func index(tx *store.Tx, e store.Stored) {
	place := e.Place()
	into := settingIndex(tx)
	key := slices.Concat(threadKey(e.Stream.Space, e.Thread), place[:])
	if e.Kind == published.Kind() {
		into = listIndex(tx, e.Stream)
		key = slices.Concat(e.Device[:], place[:])
	}
	if e.Shown() {
		into.Put(key, e.Seq.Key())
	} else {
		into.Delete(key)
	}
}

func listIndex(tx *store.Tx, stream room.Stream) store.Index {
	if stream.Part == room.Personal {
		return tx.View(viewName).Sub([]byte("own"))
	}
	return tx.View(viewName).Sub([]byte("lent"))
}

// listsOf returns the lists that a device last published in a stream.
func listsOf(tx *store.Tx, stream room.Stream, device room.DeviceID) map[string]List {
	for _, seq := range listIndex(tx, stream).Down(device[:], store.Past(device[:])) {
		lists, _ := published.Read(tx.At(store.ReadSeq(seq)).Event)
		return lists
	}
	return nil
}

// Choices is one team's view of what may be chosen, and of what has been.
type Choices struct {
	Store   *store.Store
	Catalog *Catalog
}

// Publish keeps the team told of this machine's lists, until ctx ends.
func (c Choices) Publish(ctx context.Context) error {
	return c.Catalog.changed.Until(ctx, func() (bool, error) { return false, c.publishChanges() })
}

func (c Choices) publishChanges() error {
	state := c.Store.Rules()
	mayWrite := state.Active(c.Store.Device()) && state.Outdated() == nil
	if !mayWrite {
		return nil
	}
	own := map[string]List{}
	lent := map[string]List{}
	for _, engine := range c.Catalog.engines() {
		if list, _ := c.Catalog.list(engine); len(list) > 0 {
			own[engine] = list
		}
		if lentList, _ := c.Catalog.lentList(engine); len(lentList) > 0 {
			lent[engine] = lentList
		}
	}
	if err := c.publishIn(room.OwnStream(c.Store.Me().ID), own); err != nil {
		return err
	}
	return c.publishIn(room.TeamStream(), lent)
}

// publishIn writes some lists to a stream, unless they are the last that this machine wrote there.
func (c Choices) publishIn(stream room.Stream, lists map[string]List) error {
	for engine, list := range lists {
		lists[engine] = list[:min(len(list), maxPublished/len(lists))]
	}
	last, err := store.Read(c.Store, func(tx *store.Tx) map[string]List { return listsOf(tx, stream, tx.Device()) })
	sameList := func(a, b List) bool { return reflect.DeepEqual(a.cleaned(), b.cleaned()) }
	if err != nil || maps.EqualFunc(last, lists, sameList) {
		return err
	}
	_, err = c.Store.Write(published.Draft(room.Header{Stream: stream}, lists))
	return err
}

// Offer returns what you may choose for an agent, as far as this machine knows.
func (c Choices) Offer(tx *store.Tx, agent room.Mention) Offer {
	engine := roster.EngineOf(tx, agent)
	me := tx.Me().ID
	if agent.Device == tx.Device() && engine != "" {
		return c.offerHere(tx, agent, engine, me)
	}
	offer := newOffer(tx, agent, engine)
	switch {
	case !roster.Plans(tx, agent.Device):
		offer.Source = Outdated
	case engine == "":
		offer.Source = Unlisted
	case agent.Person != me:
		offer.Source = Lent
		offer.Models = listsOf(tx, room.TeamStream(), agent.Device)[engine].cleaned()
	default:
		list, known := listsOf(tx, room.OwnStream(me), agent.Device)[engine]
		offer.Models = list.cleaned()
		if !known {
			offer.Source = Unlisted
		}
	}
	return offer
}

// offerHere returns what a person may choose for one of this machine's agents.
func (c Choices) offerHere(tx *store.Tx, agent room.Mention, engine string, asker room.PersonID) Offer {
	offer := newOffer(tx, agent, engine)
	if asker != agent.Person {
		offer.Source = Lent
		offer.Models, _ = c.Catalog.lentList(engine)
		return offer
	}
	list, known := c.Catalog.list(engine)
	offer.Models = list
	if !known {
		offer.Source = Unlisted
	}
	return offer
}

func newOffer(tx *store.Tx, agent room.Mention, engine string) Offer {
	return Offer{Agent: roster.NameOf(tx.Rules(), agent), Owner: tx.Rules().Handle(agent.Person), Engine: engine}
}
