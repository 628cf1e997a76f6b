package calls

import "teamroom/room"

// Callers returns a team's machines that are known to be in a call. This one, here, is among them for a call of any team.
func (p *Phone) Callers(net Net, here room.DeviceID) map[room.DeviceID]bool {
	callers := map[room.DeviceID]bool{here: p.Busy()}
	for _, note := range net.Notes(present.Kind()) {
		callers[note.Device] = true
	}
	return callers
}
