package agents

import (
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/base/wake"
)

func TestOnlyADraftsFirstWordsAreAnnouncedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		changed := &wake.Signal{}
		p := newProgress(changed)
		announces := func(act func()) bool {
			next := changed.Streaming().Next()
			act()
			synctest.Wait()
			select {
			case <-next:
				return true
			default:
				return false
			}
		}
		p.setContext(1000, 0)
		p.addToDraft("\n")
		if !announces(func() { p.addToDraft("First") }) {
			t.Error("the first word waits")
		}
		if announces(func() { p.addToDraft(" and second") }) {
			t.Error("a later word is announced by itself")
		}
		if !announces(func() { time.Sleep(announceEvery) }) {
			t.Error("a later word is never announced")
		}
	})
}
