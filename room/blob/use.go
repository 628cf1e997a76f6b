package blob

import (
	"maps"
	"os"
	"time"
)

// useTime is how long a copy is not dropped after its path was given out.
const useTime = 10 * time.Minute

// Pause has a Prefetcher fetch and drop nothing until resume is called.
func (fs *Files) Pause() (resume func()) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.pauses++
	return func() {
		fs.mu.Lock()
		defer fs.mu.Unlock()
		fs.pauses--
		fs.resumed.Fire()
	}
}

func (fs *Files) isPaused() bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.pauses > 0
}

func (fs *Files) noteArrival() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.arrivals++
	fs.resumed.Fire()
}

func (fs *Files) countArrivals() int {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.arrivals
}

func (fs *Files) noteOpened(path string) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.opened[path] = time.Now()
}

// inUse returns when the path of each copy that may still be in use was given out.
func (fs *Files) inUse() map[string]time.Time {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	maps.DeleteFunc(fs.opened, func(_ string, at time.Time) bool { return time.Since(at) >= useTime })
	return maps.Clone(fs.opened)
}

// drop removes a copy or a part, unless that may be in use. A copy leaves a mark, and is not fetched in the background again.
func (fs *Files) drop(f *smallFile, path string) (gone bool, err error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.pauses > 0 || time.Since(fs.opened[path]) < useTime {
		return false, nil
	}
	if f.state == whole {
		if err := os.RemoveAll(path); err != nil {
			return false, err
		}
	}
	if err := os.RemoveAll(path + partSuffix); err != nil || f.state != whole || fs.erased[f.message] {
		return err == nil, err
	}
	return true, os.WriteFile(path+droppedSuffix, nil, 0o600)
}

// Dropped reports whether a copy was dropped to stay within the budget, and is not back.
func (fs *Files) Dropped(a Attachment) bool {
	path := fs.Path(a.Message.Device, a.File())
	return exists(path+droppedSuffix) && !exists(path)
}
