package talk

import (
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/post"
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

	from := state.Space(original.Stream.Space)
	confirmIfPrivate := func(tx *store.Tx, to talk.Where) error {
		if !from.Private || to.Space == from.ID {
			return nil
		}
		return req.Confirmf("Forward this to %s? It was said in private, in %s.", spaces.Label(tx, to.Space), spaces.Label(tx, from.ID))
	}
	return d.Sender.Post(req, post.Message{To: spaceOrPeople(state, in.To), Message: message, Check: confirmIfPrivate})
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
