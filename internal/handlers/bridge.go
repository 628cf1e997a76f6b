// Package handlers has the commands whose features have no package in internal/features yet.
package handlers

import (
	"cmp"
	"context"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/internal/service"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Server registers the handlers in one team.
type Server struct {
	*serve.Registry
	teams *team.Set
	team  *team.Team
}

// Register adds the handlers to a team.
func Register(*serve.Registry, *team.Set, *team.Team) {}

type call struct {
	*serve.Request
	*team.Team
	ctx   context.Context
	teams *team.Set
	turn  *agents.RunningTurn
}

func (s *Server) call(req *serve.Request) *call {
	return &call{req, s.team, req.Context, s.teams, caller.Turn(req)}
}

func stream[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In, func(Out)) error) {
	serve.Stream(s.Registry, cmd, func(req *serve.Request, in In, give func(Out)) error { return run(s.call(req), in, give) })
}

func list[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In) ([]Out, error)) {
	serve.List(s.Registry, cmd, func(req *serve.Request, in In) ([]Out, error) { return run(s.call(req), in) })
}

func one[In, Out any](s *Server, cmd api.Command[In, Out], run func(*call, In) (Out, error)) {
	serve.One(s.Registry, cmd, func(req *serve.Request, in In) (Out, error) { return run(s.call(req), in) })
}

func do[In any](s *Server, cmd api.Command[In, api.None], run func(*call, In) error) {
	serve.Do(s.Registry, cmd, func(req *serve.Request, in In) error { return run(s.call(req), in) })
}

func (s *Server) section(order int, name string, fill func(*call, *api.Overview) error) {
	s.Overview.AddAt(order, name, serve.Section(func(req *serve.Request, o *api.Overview) error { return fill(s.call(req), o) }))
}

func (s *Server) complete(of api.Subject, names func(*call) []string) {
	s.Completers.Add(string(of), func(req *serve.Request, _ string) ([]string, error) { return names(s.call(req)), nil })
}

func (c *call) hint(format string, args ...any)          { c.Hintf(format, args...) }
func (c *call) progress(format string, args ...any)      { c.Progressf(format, args...) }
func (c *call) confirm(format string, args ...any) error { return c.Confirmf(format, args...) }
func (c *call) path(typed string) string                 { return c.Path(typed) }
func (c *call) watch(look func() (bool, error)) error    { return c.Watch(look) }
func (c *call) home(tx *store.Tx) room.SpaceID           { return c.Places.Home(tx, c.Dir) }
func (c *call) sent(message room.Event) api.Sent         { return rows.Sent(c.Store.Rules(), message) }

func (c *call) confirmShown(question string, preview ...string) error {
	return c.Confirm(question, preview...)
}

func (c *call) told(err error, hint string) error {
	if err == nil {
		c.Hint(hint)
	}
	return err
}

func (c *call) change(f func(*store.Tx) (string, error)) error { return c.Change(c.Store, f) }

func (c *call) where(tx *store.Tx, w api.Where) (talk.Where, error) {
	return c.Places.Where(c.Request, tx, w)
}

func (c *call) destination(tx *store.Tx, w api.Where) (talk.Where, error) {
	return c.Places.Destination(c.Request, tx, w)
}

func (c *call) space(tx *store.Tx, typed ...string) (rules.Space, error) {
	return c.Places.Space(c.Request, tx, cmp.Or(typed...))
}

func (c *call) send(to api.Where, m room.Message) (room.Event, error) {
	return c.Sender.Send(c.Request, post.Message{To: to, Message: m})
}

func (c *call) fetch(m talk.Message, index int) (string, error) {
	return c.Attachments.Fetch(c.Request, m, index)
}

func (c *call) spaceRow(id room.SpaceID) (api.Space, error) { return rows.ReadSpace(c.Store, id) }

func (c *call) checkouts(sought []rules.Space) map[room.SpaceID]string {
	return c.Agents.Projects.Checkouts(c.ctx, sought, c.Dir, c.Path("~"))
}

// amend changes a space with f, which says what it did, with %s for the space.
func (c *call) amend(typed string, f func(*store.Tx, rules.Space) (string, error)) error {
	return c.Places.ChangeSpace(c.Request, c.Store, typed, func(tx *store.Tx, space rules.Space) (string, error) {
		was := label(tx, space.ID)
		told, err := f(tx, space)
		return strings.Replace(told, "%s", was, 1), err
	})
}

func (c *call) show(typed string, give func(api.Setting), value func(rules.Space) string) error {
	space, err := c.Places.ReadSpace(c.Request, c.Store, typed)
	if err == nil {
		give(api.Setting{Value: value(space)})
	}
	return err
}

func rule[Body any](c *call, tx *store.Tx, stream room.Stream, kind room.KindOf[Body], body Body) error {
	return store.WriteRule(tx, c.Key, stream, kind, body)
}

var (
	words       = people.SplitList
	anyone      = people.FindAny
	person      = people.Find
	spaceNamed  = spaces.Find
	label       = spaces.Label
	spaceName   = spaces.Name
	messageRow  = rows.Message
	spaceRow    = rows.Space
	snippet     = rows.Snippet
	ago         = rows.BriefTime
	title       = rows.Title
	sentence    = text.Sentence
	unfoldered  = workspace.SpacesWithoutFolder
	machine     = people.FindMachine
	machineName = people.MachineName
)

type sheet struct {
	*call
	*serve.Sheet
	tx     *store.Tx
	agents []api.Agent
}

// stored is a part that is made in a transaction, and slow one that is not.
func (s *Server) stored(build func(*sheet) error) serve.SheetPart {
	return func(made *serve.Sheet) (err error) {
		sh := &sheet{call: s.call(made.Request), Sheet: made}
		if sh.agents, err = agentRows(s.team); err != nil {
			return err
		}
		return s.team.Store.View(func(tx *store.Tx) error { sh.tx = tx; return build(sh) })
	}
}

func (s *Server) slow(build func(*sheet) error) serve.SheetPart {
	return func(made *serve.Sheet) error { return build(&sheet{call: s.call(made.Request), Sheet: made}) }
}

func (s *sheet) heading(label string)                       { s.Heading(label) }
func (s *sheet) row(label, value string, do room.Action)    { s.Row(label, value, do) }
func (s *sheet) setter(label, value string, do room.Action) { s.Setter(label, value, do) }
func (s *sheet) admin() bool                                { return people.IsAdmin(s.tx) }

func (s *sheet) orElse(note string) error {
	s.NoteIfEmpty(note)
	return nil
}

func asking(do room.Action, question, given string, of api.Subject) room.Action {
	return api.Prompt{Question: question, Given: given, Of: of}.For(do)
}

const (
	readBatch = 500
	maxShown  = 256 << 10
)

var messageRows = rows.Messages

func (s *sheet) may(what rules.Switch) bool { return people.May(s.tx, what) }

func members(t *team.Team) ([]api.Member, error) { return rows.Members(t.Store, t.Presence) }

func rootOf(tx *store.Tx, w talk.Where) []talk.Message {
	if root, ok := talk.RootOf(tx, w); ok {
		return []talk.Message{root}
	}
	return nil
}

var (
	terms      = rows.AgentTerms
	quotes     = rows.Quotes
	errUnseen  = caller.ErrUnseen
	errNoSpace = caller.ErrNoSpace
)

func agentRows(t *team.Team) ([]api.Agent, error) { return rows.Agents(t.Store, t.Agents) }

func (c *call) agent() string                      { return caller.Agent(c.Request) }
func (c *call) lent() bool                         { return caller.IsLent(c.Request) }
func (c *call) environment() proc.Env              { return caller.Environment(c.Request, c.teams.Env) }
func (c *call) ownSpace(tx *store.Tx) room.SpaceID { return c.Access.OwnSpace(c.Request, tx) }
func (c *call) visible(tx *store.Tx) []rules.Space { return c.Access.Visible(c.Request, tx) }
func (c *call) permit(p driver.Permission) error   { return c.Access.Permit(c.Request, p) }

func (c *call) seen(tx *store.Tx, in api.Where) (talk.Where, error) {
	return c.Access.Where(c.Request, tx, in)
}

func (c *call) inThreadOf(tx *store.Tx, id string) (talk.Message, error) {
	return caller.InThread(c.Request, tx, id)
}

func (c *call) agentNamed(typed string) (room.Mention, error) {
	return caller.FindAgent(c.Request, c.Store, c.Agents, typed)
}

func (c *call) lastingProgram() (string, error) {
	return service.LastingProgram(c.environment(), c.teams.Program)
}
