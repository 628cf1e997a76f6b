package choice

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/roster"
	"teamroom/internal/base/kept"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/wake"
)

const (
	// lookEvery is how often the catalog looks for lists that are due. The first look is that long after the start.
	lookEvery = 2 * time.Minute
	// listLasts is how long a list is used before its agent is asked again in the background.
	listLasts = 24 * time.Hour
	// retryAfter is how soon an agent is asked again for a name that its list lacks, and retryUnasked how soon with no such need.
	retryAfter   = time.Minute
	retryUnasked = time.Hour
)

// endpointEngine is the engine of the specialists that run on the owner's endpoints.
const endpointEngine = endpoint.Name

// Config is what a Catalog needs of its machine.
type Config struct {
	Drivers *roster.Drivers
	// Endpoints returns the driver of the owner's endpoints. It starts no program to list its models, so that list is not kept.
	Endpoints func() driver.Driver
	Settings  *settings.Settings
	// File is where the lists are kept between starts.
	File string
	Log  *slog.Logger
}

// listing is what an agent has listed. Its field names are its format.
type listing struct {
	Models []driver.Model
	At     time.Time
}

// Catalog keeps the models that this machine's agents list, for all of its teams.
type Catalog struct {
	config Config
	saved  *kept.File[map[string]listing]
	// changed is fired when a list may have changed.
	changed wake.Signal

	mu       sync.Mutex
	listings map[string]listing
	// tried has when each agent was last asked, and asking a channel for each that is being asked, which closes at its answer.
	tried  map[string]time.Time
	asking map[string]chan struct{}
}

// NewCatalog returns a catalog with the lists that were last saved.
func NewCatalog(config Config) *Catalog {
	c := &Catalog{
		config: config, saved: kept.Open[map[string]listing](config.File),
		listings: map[string]listing{}, tried: map[string]time.Time{}, asking: map[string]chan struct{}{},
	}
	maps.Copy(c.listings, c.saved.Get())
	return c
}

// Run keeps the lists fresh until ctx ends. Only an agent whose models are lent is asked as soon as its list is missing.
func (c *Catalog) Run(ctx context.Context) error {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		touched := c.config.Settings.Touched.Next()
		for _, entry := range c.config.Settings.Config().LentModelEntries() {
			c.refreshIfDue(ctx, entry.Agent, retryAfter)
		}
		c.changed.Fire()
		select {
		case <-touched:
		case <-ticker.C:
			for _, engine := range c.config.Drivers.Working() {
				c.refreshIfDue(ctx, engine, retryUnasked)
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *Catalog) refreshIfDue(ctx context.Context, engine string, retry time.Duration) {
	if known, _ := c.listing(engine); time.Since(known.At).Abs() >= listLasts {
		c.refresh(ctx, engine, retry)
	}
}

// Prepare readies the lists for a choice that is about to be checked, of the given engines or else of all that work.
// It asks those that have never been listed, and all of them again if none has the model.
func (c *Catalog) Prepare(ctx context.Context, model string, engines ...string) {
	if len(engines) == 0 {
		engines = append(c.config.Drivers.Working(), endpointEngine)
	}
	isKnown := model == "" || slices.ContainsFunc(engines, func(engine string) bool {
		list, _ := c.list(engine)
		_, found := list.find(model)
		return found
	})
	var asked sync.WaitGroup
	for _, engine := range engines {
		if _, listed := c.listing(engine); !listed || !isKnown {
			asked.Go(func() { c.refresh(ctx, engine, retryAfter) })
		}
	}
	asked.Wait()
}

// refresh asks an agent for its models, unless it was asked within retry. If it is being asked, that is waited for.
func (c *Catalog) refresh(ctx context.Context, engine string, retry time.Duration) {
	lister, lists := c.config.Drivers.Named(engine).(driver.Lister)
	if !lists {
		return
	}
	c.mu.Lock()
	answered, isAsked := c.asking[engine]
	mayAsk := !isAsked && time.Since(c.tried[engine]) >= retry
	if mayAsk {
		answered = make(chan struct{})
		c.asking[engine] = answered
	}
	c.mu.Unlock()

	switch {
	case mayAsk:
		defer close(answered)
		c.ask(ctx, engine, lister)
	case isAsked:
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}

// ask records what an agent lists. If that fails, its last list stays.
func (c *Catalog) ask(ctx context.Context, engine string, lister driver.Lister) {
	limited, cancel := context.WithTimeout(ctx, driver.MaxListingTime)
	defer cancel()
	models, err := lister.Models(limited)
	fresh := listing{Models: models[:min(len(models), maxModels)], At: time.Now()}

	c.mu.Lock()
	delete(c.asking, engine)
	if ctx.Err() == nil {
		c.tried[engine] = fresh.At
	}
	if err == nil {
		c.listings[engine] = fresh
	}
	c.mu.Unlock()
	if err != nil {
		c.config.Log.Info("an agent's models could not be listed", "agent", engine, "why", err)
		return
	}

	c.changed.Fire()
	err = c.saved.Edit(func(saved *map[string]listing) error {
		if *saved == nil {
			*saved = map[string]listing{}
		}
		(*saved)[engine] = fresh
		return nil
	})
	if err != nil {
		c.config.Log.Warn("cannot save an agent's models, so they are listed again at the next start", "why", err)
	}
}

func (c *Catalog) listing(engine string) (listing, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known, listed := c.listings[engine]
	return known, listed
}

// list returns all that the owner may choose for an engine, and reports whether that is known. It starts no program.
func (c *Catalog) list(engine string) (List, bool) {
	if engine == endpointEngine {
		return c.endpointList(), true
	}
	known, listed := c.listing(engine)
	if _, lists := c.config.Drivers.Named(engine).(driver.Lister); lists && !listed {
		return nil, false
	}
	var more []string
	for _, entry := range entriesOf(engine, c.config.Settings.Config().MoreModelEntries()) {
		more = append(more, entry.Model)
	}
	return newList(known.Models, more), true
}

func (c *Catalog) endpointList() List {
	lister, lists := c.config.Endpoints().(driver.Lister)
	if !lists {
		return nil
	}
	models, err := lister.Models(context.Background())
	if err != nil {
		return nil // the owner has no endpoint with a model
	}
	return newList(models, nil)
}

// lentList returns what others may choose for an engine, and what is wrong with the owner's entries for it.
func (c *Catalog) lentList(engine string) (List, []error) {
	list, _ := c.list(engine)
	return lend(list, entriesOf(engine, c.config.Settings.Config().LentModelEntries()))
}

// engines names those that the owner offers.
func (c *Catalog) engines() []string { return append(c.config.Drivers.Offered(), endpointEngine) }

// Problems says which entries of lent_models lend nothing, or less than they name.
func (c *Catalog) Problems() []error {
	var all []error
	for _, entry := range c.config.Settings.Config().LentModelEntries() {
		if !slices.Contains(c.engines(), entry.Agent) {
			all = append(all, refusef("lent_models: %s is not among your agents", entry.Agent))
		}
	}
	for _, engine := range c.engines() {
		_, problems := c.lentList(engine)
		all = append(all, problems...)
	}
	return all
}

func entriesOf(engine string, entries []settings.ModelEntry) []settings.ModelEntry {
	return slices.DeleteFunc(entries, func(entry settings.ModelEntry) bool { return entry.Agent != engine })
}
