package room

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"runtime"
	"sync"

	"github.com/hdevalence/ed25519consensus"
)

// Signatures are checked by the rules of ZIP 215, under which a batch is sound exactly when each of it is.

var errForged = errors.New("an event's signature is wrong")

// Verify reads an event from elsewhere, and checks its signature and body.
func Verify(s Sealed) (Event, error) {
	e, err := parseWhole(s)
	if err == nil && !ed25519consensus.Verify(e.Device[:], signed(s.Head), s.Sig) {
		return Event{}, errForged
	}
	return e, err
}

func parseWhole(s Sealed) (Event, error) {
	e, err := Parse(s)
	if err == nil && !e.Erased() && (len(s.Body) <= saltSize || sha256.Sum256(s.Body) != e.Sum) {
		return Event{}, errors.New("an event's body is not the one that was signed")
	}
	return e, err
}

// VerifyAll is Verify for many, in batches that are shared among the cores. One that is unsound fails them all.
func VerifyAll(sealed []Sealed) ([]Event, error) {
	const worthACore = 32
	if len(sealed) == 1 {
		e, err := Verify(sealed[0])
		return []Event{e}, err
	}
	cores := min(runtime.GOMAXPROCS(0), (len(sealed)+worthACore-1)/worthACore)
	events, failures := make([]Event, len(sealed)), make([]error, cores)
	var batches sync.WaitGroup
	for core := range cores {
		from, to := core*len(sealed)/cores, (core+1)*len(sealed)/cores
		batches.Go(func() { failures[core] = verifyBatch(sealed[from:to], events[from:to]) })
	}
	batches.Wait()
	return events, cmp.Or(failures...)
}

func verifyBatch(sealed []Sealed, into []Event) (err error) {
	batch := ed25519consensus.NewPreallocatedBatchVerifier(len(sealed))
	for i, s := range sealed {
		if into[i], err = parseWhole(s); err != nil {
			return err
		}
		batch.Add(into[i].Device[:], signed(s.Head), s.Sig)
	}
	if !batch.Verify() {
		return errForged
	}
	return nil
}
