package runner

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
)

var datePrompt = api.Prompt{Question: "Jump to a date, such as yesterday, 3d or jan 5", Retries: true}

// commandKeys is the keys that run one of the daemon's commands in the open conversation.
var commandKeys = map[keymap.Action]room.Action{
	keymap.Shell:       api.Shell.Action(api.ShellInput{}),
	keymap.AgentScreen: api.Shell.Action(api.ShellInput{Agent: true}),
	keymap.JumpToDate:  datePrompt.For(api.FindDate.Action(api.DateInput{Date: api.Asked})),
}
