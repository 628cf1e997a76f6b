package talk

import (
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) forward(req *serve.Request, in api.ForwardInput) (api.Sent, error) {
	original, err := compose.ReadUndeleted(d.Store, in.ID)
	if err != nil {
		return api.Sent{}, err
	}
	if req.InTUI() {
		in.Text = text.Emojize(in.Text)
	}
	state := d.Store.Rules()
	message := room.Message{Text: strings.TrimSpace(in.Text + "\n" + quote(state, original))}
	for i := range original.Files {
		file, err := d.Attachments.Copy(req, original, i)
		if err != nil {
			d.Attachments.Discard(message.Files)
			return api.Sent{}, err
		}
		message.Files = append(message.Files, file)
	}

	check := confirmIfPrivate(req, "Forward this to", original.Stream.Space)
	return d.Sender.Post(req, post.Message{To: spaceOrPeople(state, in.To), Message: message, Check: check})
}

// confirmIfPrivate returns the check that asks before words leave a private conversation. Its question begins with asks.
func confirmIfPrivate(req *serve.Request, asks string, from room.SpaceID) func(*store.Tx, talk.Where) error {
	return func(tx *store.Tx, to talk.Where) error {
		if !tx.Rules().Space(from).Private || to.Space == from {
			return nil
		}
		return req.Confirmf("%s %s? It was said in private, in %s.", asks, spaces.Label(tx, to.Space), spaces.Label(tx, from))
	}
}

// forwardSheet lists where a message can go. Each row asks for a comment, which may be left out.
func forwardSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Forward to"
	add := func(label, target string) {
		comment := api.Prompt{Question: "Add a comment for " + label, Skip: "Forward without a comment", Retries: true}
		in := api.ForwardInput{MessageInput: api.MessageInput{ID: sheet.Of}, To: target, Text: api.Asked}
		sheet.Row(label, "", comment.For(api.Forward.Action(in)))
	}
	for _, space := range rows.Spaces(tx) {
		if space.Barred == "" {
			add(space.Label(), space.ID.String())
		}
	}
	for _, person := range tx.Rules().People() {
		add("@"+person.Handle, "@"+person.Handle)
	}
	return nil
}

// spaceOrPeople reads "#space" or "@person". A name with neither mark is a space's if there is such a space.
func spaceOrPeople(state *rules.State, typed string) api.Where {
	if strings.HasPrefix(typed, "@") {
		return api.Where{To: typed}
	}
	_, err := spaces.Find(state, typed)
	if err == nil || strings.HasPrefix(typed, "#") {
		return api.Where{Space: typed}
	}
	return api.Where{To: typed}
}

// quote returns a message as a Markdown quotation, under a line that says who wrote it, where and when.
func quote(state *rules.State, original talk.Message) string {
	source := "**" + original.Author(state) + "**"
	// The name of a private space stays in it, like the rest of it.
	from := state.Space(original.Stream.Space)
	if !from.Private {
		source += " in #" + from.Name
	}
	quoted := source + ", " + original.Said().Format("2 Jan 2006") + ":\n" + strings.TrimRight(original.Text, "\n")
	if original.Poll != nil {
		for _, answer := range original.Poll.Options {
			quoted += "\n- " + answer
		}
	}
	return "> " + strings.ReplaceAll(quoted, "\n", "\n> ")
}
