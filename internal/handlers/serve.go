// Package handlers answers the commands of package api, with a file for each area.
package handlers

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	requestTime = 10 * time.Second
	// lastWords is how long a stopping daemon waits for a client to read.
	lastWords = time.Second
)

// Server answers clients.
type Server struct {
	teams    *team.Set
	build    api.Build
	stop     func()
	handlers map[string]handler
	joins    atomic.Int32

	mu sync.Mutex
	// screens takes links for each TUI, the newest last.
	screens []chan string
}

type handler struct {
	api.Spec
	run func(*call) error
}

// New returns a server with a handler for every command. It calls stop to end
// the daemon.
func New(teams *team.Set, build api.Build, stop func()) *Server {
	s := &Server{teams: teams, build: build, stop: stop, handlers: map[string]handler{}}
	s.teamCommands()
	s.peopleCommands()
	s.machineCommands()
	s.spaceCommands()
	s.settingCommands()
	s.careCommands()
	s.talkCommands()
	s.agentCommands()
	s.lendingCommands()
	s.workCommands()
	s.goalCommands()
	s.specialistCommands()
	s.engineCommands()
	s.selfCommands()
	s.doorCommands()
	s.linkCommands()
	s.appCommands()
	s.scriptCommands()
	s.serviceCommands()
	s.callCommands()
	s.notesCommands()
	s.meetingCommands()
	s.ledgerCommands()
	s.planCommands()
	s.toolCommands()
	s.sessionCommands()
	s.besideCommands()
	s.youCommands()
	s.timerCommands()
	s.fileCommands()
	s.historyCommands()
	s.screenCommands()
	return s
}

// call is one request being answered.
type call struct {
	api.Request
	*team.Team
	ctx   context.Context
	teams *team.Set
	out   *bufio.Writer
	shown time.Time // of the last progress
	// gaveRow says that the caller has some of the answer already.
	gaveRow bool
	// pid is the caller's, and turn the one that it is of, if any.
	pid  int
	turn *agents.RunningTurn
}

// reply queues a line. Lines are sent together at a flush or at the end, so a
// row never arrives without the word that the command is done.
func (c *call) reply(r api.Reply) { _ = json.NewEncoder(c.out).Encode(r) }

func (c *call) hint(format string, args ...any) {
	c.reply(api.Reply{Hint: fmt.Sprintf(format, args...)})
}

// told gives a hint if all went well.
func (c *call) told(err error, hint string) error {
	if err == nil {
		c.hint("%s", hint)
	}
	return err
}

// progress tells of a long job now, at most once a second.
func (c *call) progress(format string, args ...any) {
	if time.Since(c.shown) >= time.Second {
		c.shown = time.Now()
		c.hint(format, args...)
		_ = c.out.Flush()
	}
}

// change runs f in a transaction, once however often the request is sent, and
// then tells the caller what f returned.
func (c *call) change(f func(*store.Tx) (told string, err error)) error {
	var told string
	err := c.Store.Update(func(tx *store.Tx) (err error) {
		if _, again := tx.Written(c.Key); !again {
			told, err = f(tx)
		}
		return err
	})
	if err == nil && told != "" {
		c.hint("%s", told)
	}
	return err
}

// rule writes a rule in a stream. The request's first carries its key.
func rule[Body any](c *call, tx *store.Tx, stream room.Stream, kind room.KindOf[Body], body Body) error {
	d := kind.Draft(tx.Rules().On(stream), body)
	if _, used := tx.Written(c.Key); !used {
		d.Key = c.Key
	}
	_, err := tx.Write(d)
	return err
}

// watch calls look now and after every change, and sends what it queued.
func (c *call) watch(look func() (done bool, err error)) error {
	return c.teams.Changed.Until(c.ctx, func() (bool, error) {
		done, err := look()
		if done || err != nil {
			return done, err
		}
		return false, c.out.Flush()
	})
}

// stream registers a handler that gives its rows one by one.
func stream[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In, func(Out)) error) {
	s.handlers[cmd.Name] = handler{cmd.Spec, func(c *call) error {
		var in In
		if err := json.Unmarshal(c.Input, &in); err != nil {
			return api.UsageError(err.Error())
		}
		var unsendable error
		err := run(c, in, func(out Out) {
			row, err := json.Marshal(out)
			unsendable = errors.Join(unsendable, err)
			c.gaveRow = true
			c.reply(api.Reply{Row: row})
		})
		return errors.Join(err, unsendable)
	}}
}

// list registers a handler that returns all its rows.
func list[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In) ([]Out, error)) {
	stream(s, cmd, func(c *call, in In, give func(Out)) error {
		rows, err := run(c, in)
		if err == nil {
			for _, row := range rows {
				give(row)
			}
		}
		return err
	})
}

// one registers a handler that returns one row.
func one[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In) (Out, error)) {
	list(s, cmd, func(c *call, in In) ([]Out, error) {
		row, err := run(c, in)
		return []Out{row}, err
	})
}

// do registers a handler that returns no row.
func do[In any](s *Server, cmd api.Command[In, api.None], run func(*call, In) error) {
	stream(s, cmd, func(c *call, in In, _ func(api.None)) error { return run(c, in) })
}
