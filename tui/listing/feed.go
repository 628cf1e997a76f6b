package listing

import (
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/link"
	"teamroom/tui/loop"
)

// feed keeps a pane's sheet coming from the daemon.
type feed struct {
	link *link.Link
	loop *loop.Loop
	show func(api.Sheet)

	in        api.SheetInput
	stopWatch func()
	// waiting says that the sheet which was last asked for has not come, and arrived is what is to happen when it has.
	waiting bool
	arrived []func()
}

// watch asks for the sheet anew.
func (f *feed) watch() {
	f.stop()
	f.waiting = true
	fail := func(err error) { f.take(api.Sheet{Note: text.Sentence(err.Error())}) }
	f.stopWatch = link.Watch(f.link, f.link.Client(), api.WatchSheet, f.in, f.take, fail)
}

func (f *feed) take(sheet api.Sheet) {
	f.waiting = false
	f.show(sheet)
	arrived := f.arrived
	f.arrived = nil
	for _, do := range arrived {
		do()
	}
}

// whenCurrent does something once the sheet that was asked for has come. Keys wait until then, as they are meant for its rows.
func (f *feed) whenCurrent(do func()) {
	if !f.waiting {
		do()
		return
	}
	f.arrived = append(f.arrived, f.loop.HoldInput(), do)
}

func (f *feed) stop() {
	if f.stopWatch != nil {
		f.stopWatch()
	}
}
