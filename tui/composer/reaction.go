package composer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/tui/loop"
)

// This file reacts to a conversation's newest message when all that is sent is a plus and an emoji.

// reactionLike is a plus before an emoji's name, whose last colon may be left out, or before what completion makes of that.
var reactionLike = lazyregexp.New(`^\+(:[\w+-]+:|:[\w+-]{2,}|\p{So}[^\s\pL\pN]*|[#*0-9]\x{FE0F}?\x{20E3})\s*$`)

// reactionIn reads a text such as +:tada:. It returns no emoji for any other text, and an error for a name that is no emoji's.
func reactionIn(written string) (emoji string, err error) {
	match := reactionLike.FindStringSubmatch(written)
	if match == nil {
		return "", nil
	}
	emoji, err = text.Emoji(match[1])
	name, isName := strings.CutPrefix(strings.TrimSuffix(match[1], ":"), ":")
	switch {
	case err == nil:
		return emoji, nil
	case !isName:
		return "", nil // several emoji are a message
	}
	if near := text.EmojiNames(name, 1); len(near) > 0 {
		return "", fmt.Errorf("no emoji is called :%.40s:; did you mean +:%s:?", name, near[0])
	}
	return "", fmt.Errorf("no emoji is called :%.40s:; to send that as text, begin with a space", name)
}

// reactToNewest returns the request that reacts to the newest message of the client's conversation.
// The daemon says which that is, as the view may be far back, or lack what was sent a moment ago.
func reactToNewest(emoji string) request {
	// Deleted messages whose threads live on are counted, but not given.
	const lookBack = 20
	return func(ctx context.Context, client api.Client) (loop.Step, error) {
		messages, err := api.Read.List(ctx, client, api.ReadInput{Last: new(lookBack)})
		if err != nil {
			return nil, err
		}
		if len(messages) == 0 {
			return nil, errors.New("there is no message here to react to")
		}
		newest := api.MessageInput{ID: messages[len(messages)-1].ID.String()}
		return requestOf(api.React, api.ReactInput{MessageInput: newest, Emoji: emoji})(ctx, client)
	}
}
