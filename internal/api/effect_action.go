package api

import (
	"fmt"
	"strconv"

	"teamroom/keymap"
	"teamroom/room"
)

// EffectOf decodes an action of a card or a row. An action with no command has no effect, and gives nil.
func EffectOf(action room.Action) (Effect, error) {
	args := actionArgs(action.Args)
	switch action.Command {
	case "":
		return nil, nil
	case GoCommand:
		return args.goEffect()
	case ShowCommand:
		return SheetEffect{Name: SheetName(args.text(0)), Of: args.text(1)}, nil
	case KeyCommand:
		return KeyEffect{Action: keymap.Action(args.text(0))}, nil
	case TypeCommand:
		return TypeEffect{Text: args.text(0)}, nil
	case LinkCommand:
		return Visit(args.text(0)), nil
	case AttachCommand:
		return AttachEffect{Path: args.text(0)}, nil
	case CardCommand:
		return CardEffect{ID: args.text(0)}, nil
	case ReviewCommand:
		return ReviewEffect{ID: args.text(0)}, nil
	case SummaryCommand:
		return SummaryEffect{Typed: args.text(0)}, nil
	case ViewCommand:
		return args.pictureEffect()
	}
	return RunEffect{Action: action}, nil
}

// actionArgs is the arguments of an action that the client does itself. One that is left out reads as empty.
type actionArgs []string

func (a actionArgs) text(position int) string {
	if position >= len(a) {
		return ""
	}
	return a[position]
}

func (a actionArgs) id(position int) (room.ID, error) {
	var id room.ID
	if a.text(position) == "" {
		return id, nil
	}
	if err := id.UnmarshalText([]byte(a[position])); err != nil {
		return id, fmt.Errorf("cannot read the id %.40q in an action: %w", a[position], err)
	}
	return id, nil
}

func (a actionArgs) goEffect() (Effect, error) {
	space, err := a.id(0)
	if err != nil {
		return nil, err
	}
	thread, err := a.id(1)
	if err != nil {
		return nil, err
	}
	message, err := a.id(2)
	if err != nil {
		return nil, err
	}
	return GoEffect{Place: Place{Space: room.SpaceID(space), Thread: thread}, Message: message}, nil
}

func (a actionArgs) pictureEffect() (Effect, error) {
	message, err := a.id(0)
	if err != nil {
		return nil, err
	}
	index, err := strconv.Atoi(a.text(1))
	if err != nil || index < 0 {
		return nil, fmt.Errorf("%.40q in an action is not the number of a picture", a.text(1))
	}
	return PictureEffect{Message: message, Index: index}, nil
}
