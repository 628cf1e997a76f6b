package rows

import (
	"teamroom/internal/api"
	"teamroom/room"
)

// InviteAction asks for a handle, and makes an invite for it.
func InviteAction() room.Action {
	return api.Prompt{Question: api.Invite.InField.Asks}.For(api.Invite.Action(api.InviteInput{Handle: api.Asked}))
}

// JoinAction asks for an invite's code, and joins that team.
func JoinAction() room.Action {
	return api.Prompt{Question: "Invite code"}.For(api.Join.Action(api.JoinInput{Code: api.Asked}))
}
