package proc

// watcher waits for nothing, as Linux tells no ordinary user of a fork. It shows every environment, so only tests follow a family.
type watcher struct{}

func newWatcher() watcher { return watcher{} }

func (watcher) watch(Process) {}
func (watcher) wait()         {}
func (watcher) close()        {}
