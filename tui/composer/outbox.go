package composer

import (
	"context"
	"errors"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/route"
	"teamroom/tui/sheet"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// writer is what the outbox asks of the place where its drafts were written.
type writer interface {
	Empty() bool
	GiveBack(unsent api.Draft)
	takeAgain(given api.Draft)
}

// outbox sends requests to the daemon in order, and gives back the draft of one that is refused.
type outbox struct {
	state    *state.State
	link     *link.Link
	router   *route.Router
	notice   *status.Notice
	overlays *overlay.Stack
	writer   writer
}

// request calls the daemon. It may return a step to run if that succeeds.
type request func(context.Context, api.Client) (onSuccess loop.Step, err error)

func requestOf[In, Out any](command api.Command[In, Out], in In) request {
	return func(ctx context.Context, client api.Client) (loop.Step, error) {
		_, err := command.Call(ctx, client, in)
		return nil, err
	}
}

// deliver queues a request. If it fails, or has a question, the draft that it came from goes back to the field.
func (o *outbox) deliver(client api.Client, draft api.Draft, send request) {
	forget := o.link.TrackUnsent(draft.Text)
	o.link.Queue(func(ctx context.Context) loop.Step {
		var lastHint string
		client.Hint = func(hint string) { lastHint = hint }
		onSuccess, err := send(ctx, client)
		if err != nil {
			return func() {
				o.writer.GiveBack(draft)
				forget()
				o.askOrFail(err, client, draft, send)
			}
		}
		forget()
		return func() {
			if lastHint != "" {
				o.notice.Show(lastHint)
			}
			if onSuccess != nil {
				onSuccess()
			}
		}
	})
}

// askOrFail shows a request's failure. If that is a question, a yes delivers the request again.
func (o *outbox) askOrFail(err error, client api.Client, draft api.Draft, send request) {
	question, asks := errors.AsType[api.Question](err)
	if !asks {
		o.notice.Fail(err)
		return
	}
	client.Answers = question.Agreeing
	o.overlays.Show(sheet.Sheet{Title: "Send this message?", Note: question.Text, Choices: []sheet.Choice{
		{Label: "Keep editing"},
		{Label: "Send it", Do: func() {
			o.writer.takeAgain(draft)
			o.deliver(client, draft, send)
		}},
	}})
}

// sayRequest returns the request that sends a message with a draft's files.
func (o *outbox) sayRequest(draft api.Draft, in api.SayInput) request {
	in.Broadcast = draft.Broadcast
	for _, file := range draft.Files {
		in.Files = append(in.Files, file.Path)
	}
	return func(ctx context.Context, client api.Client) (loop.Step, error) {
		sent, err := api.Say.Call(ctx, client, in)
		return func() { o.followIntoThread(draft.Place, sent) }, err
	}
}

// followIntoThread opens the thread of a message that was said in an agent's own conversation, as the talk goes on there.
// Elsewhere it says where an agent's answer will be.
func (o *outbox) followIntoThread(place api.Place, sent api.Sent) {
	stillThere := o.state.Place == place && !o.state.InThread() && o.writer.Empty()
	switch {
	case !stillThere || len(sent.Asked) == 0:
	case len(sent.Asked) == 1 && o.state.SpaceAt(place).Name == "@"+sent.Asked[0]:
		o.router.Send(api.GoEffect{Place: api.Place{Space: place.Space, Thread: sent.ID}})
	case !o.notice.Shown():
		o.notice.Show("The answer comes in a thread. To open it: " + o.state.Hint(keymap.Browse) + ", then enter.")
	}
}
