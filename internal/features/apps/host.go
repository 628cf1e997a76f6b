package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/room"
)

const checkEvery = 5 * time.Second

// Host keeps the apps on this machine, and runs them.
type Host struct {
	installed *kept.File[[]App]
	// data has a folder for each app to write in.
	data    string
	env     proc.Env
	changed *wake.Signal

	mu        sync.Mutex
	instances map[string]*instance
}

// NewHost returns a host that keeps its list of apps, and their own data, in a folder. Apps run with env.
func NewHost(data string, env proc.Env, changed *wake.Signal) *Host {
	return &Host{
		installed: kept.Open[[]App](filepath.Join(data, "apps.json")),
		data:      filepath.Join(data, "apps.data"),
		env:       env,
		changed:   changed,
		instances: map[string]*instance{},
	}
}

// Run stops any app whose files change, and all of them when ctx ends.
func (h *Host) Run(ctx context.Context) error {
	for {
		for _, app := range h.all() {
			if !app.Off {
				h.checkIfTouched(app)
			}
		}
		if !wake.Sleep(ctx, wake.OnBeat(checkEvery)) {
			break
		}
	}
	for _, app := range h.all() {
		h.instance(app.ID).stop()
	}
	return nil
}

func (h *Host) instance(id string) *instance {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.instances[id] == nil {
		h.instances[id] = &instance{}
	}
	return h.instances[id]
}

// all lists the apps that are installed.
func (h *Host) all() []App { return h.installed.Get() }

func (h *Host) lookUp(id string) (App, bool) {
	for _, app := range h.all() {
		if room.SameName(id, app.ID) {
			return app, true
		}
	}
	return App{}, false
}

// find is lookUp for an id that a person has typed.
func (h *Host) find(id string) (App, error) {
	app, found := h.lookUp(id)
	if !found {
		return app, fmt.Errorf("there is no app %.40q; `teamroom app list` shows them", id)
	}
	return app, nil
}

// findPart returns the app that adds something, by that part's name or as APP/NAME. Apps that are on come first.
func (h *Host) findPart(name string) (App, Part, error) {
	for _, off := range []bool{false, true} {
		for _, app := range h.all() {
			for _, part := range app.Parts {
				if app.Off == off && (room.SameName(name, app.fullName(part)) || room.SameName(name, part.Name)) {
					return app, part, nil
				}
			}
		}
	}
	return App{}, Part{}, fmt.Errorf("no app adds %.40q; `teamroom app list` shows what each does", name)
}

// isAltered reports whether an app is on, and the last check found its files changed.
func (h *Host) isAltered(app App) bool { return !app.Off && h.instance(app.ID).lastCheck().altered }

func errAltered(app App) error {
	return fmt.Errorf("%s is stopped, as its files have changed; `teamroom app reload %[1]s` approves them", app.ID)
}

// fingerprint changes with an app's approved hash, and with the names, sizes and times of its files.
func fingerprint(app App) string {
	quick, _, _ := hashFolder(app.Folder, bySizeAndTime) // if this fails, so does the check that follows
	return quick + app.Sum
}

// checkIfTouched is check, but reads no file while all their times and sizes are as they were.
func (h *Host) checkIfTouched(app App) {
	if fingerprint(app) != h.instance(app.ID).lastCheck().fingerprint {
		h.check(app)
	}
}

// check hashes an app's files, and stops it if they are not those that were approved.
func (h *Host) check(app App) (altered bool) {
	result := checkResult{fingerprint: fingerprint(app)}
	sum, _, err := hashFolder(app.Folder, byContent)
	result.altered = err != nil || sum != app.Sum

	instance := h.instance(app.ID)
	before := instance.recordCheck(result)
	if result.altered {
		instance.stop()
	}
	if result.altered != before.altered {
		h.changed.Fire()
	}
	return result.altered
}

// approve starts an app as it was inspected, and keeps it with what it adds.
func (h *Host) approve(ctx context.Context, app App) (App, error) {
	started, err := h.start(ctx, app)
	if err != nil {
		return app, err
	}
	err = started.exchange(ctx, func(ctx context.Context) (err error) {
		app.Parts, err = listParts(ctx, started.session)
		return err
	})
	if err == nil {
		err = h.save(app)
	}
	instance := h.instance(app.ID)
	instance.replace(started)
	if err != nil {
		instance.stop()
		return app, err
	}
	if h.check(app) {
		return app, fmt.Errorf("%s changed its own folder as it started; it must write only in $TEAMROOM_APP_DATA", app.ID)
	}
	return app, nil
}

// save keeps an app in the place of any with its id, which it stops.
func (h *Host) save(app App) error { return h.replace(app.ID, []App{app}) }

// remove stops an app and forgets it.
func (h *Host) remove(id string) error { return h.replace(id, nil) }

func (h *Host) replace(id string, with []App) error {
	defer h.changed.Fire()
	defer h.instance(id).stop()
	return h.installed.Edit(func(list *[]App) error {
		*list = slices.DeleteFunc(*list, func(app App) bool { return app.ID == id })
		*list = append(*list, with...)
		slices.SortFunc(*list, func(a, b App) int { return strings.Compare(a.ID, b.ID) })
		return nil
	})
}

// call asks a part of the app with an id, which is started if it is not running.
func (h *Host) call(ctx context.Context, id string, part Part, arguments json.RawMessage) (answer, error) {
	instance := h.instance(id)
	instance.calling.Lock()
	defer instance.calling.Unlock()

	// The app may have changed while this call waited for another.
	app, err := h.find(id)
	if err != nil {
		return answer{}, err
	}
	if app.Off {
		return answer{}, fmt.Errorf("%s is off; `teamroom app enable %[1]s` turns it on", app.ID)
	}
	if h.check(app) {
		return answer{}, errAltered(app)
	}
	running := instance.running()
	if running == nil {
		running, err = h.start(ctx, app)
		if err != nil {
			return answer{}, err
		}
		instance.replace(running)
	}

	var result *mcp.CallToolResult
	err = running.exchange(ctx, func(ctx context.Context) (err error) {
		result, err = running.session.CallTool(ctx, &mcp.CallToolParams{Name: part.Name, Arguments: arguments})
		return err
	})
	if err != nil {
		return answer{}, err
	}
	return readAnswer(app, part, result)
}

func (h *Host) start(ctx context.Context, app App) (*process, error) {
	return startProcess(ctx, app, h.env, filepath.Join(h.data, app.ID))
}
