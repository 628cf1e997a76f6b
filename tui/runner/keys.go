package runner

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
)

// commandKeys is the keys that run one of the daemon's commands in the open conversation.
var commandKeys = map[keymap.Action]room.Action{
	keymap.Shell:       api.Shell.Action(api.ShellInput{}),
	keymap.AgentScreen: api.Shell.Action(api.ShellInput{Agent: true}),
}
