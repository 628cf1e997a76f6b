package calls

import (
	"fmt"
	"math"
	"slices"
	"time"

	"teamroom/calls"
	"teamroom/calls/device"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
)

// testTime is how long `call test` records.
const testTime = 3 * time.Second

// deviceCommands list and test the machine's microphones and speakers.
type deviceCommands struct {
	phone *calls.Phone
}

func (d deviceCommands) register(r *serve.Registry) {
	serve.List(r, api.Devices, d.list)
	serve.One(r, api.TestDevices, d.test)
	r.AddSheet(api.DevicesSheet, serve.Never, d.sheet)
}

// list fails only if the machine has no device of either kind.
func (d deviceCommands) list(req *serve.Request, _ api.None) ([]api.Device, error) {
	settings := d.phone.Settings()
	microphones, err := devicesOf(device.Microphone, settings.Microphone)
	speakers, speakersErr := devicesOf(device.Speaker, settings.Speaker)
	if err == nil {
		err = speakersErr
	}
	rows := slices.Concat(microphones, speakers)
	if len(rows) > 0 && err != nil {
		req.Hintf("Note: %v.", err)
		return rows, nil
	}
	return rows, err
}

func devicesOf(kind device.Kind, wanted string) ([]api.Device, error) {
	all, err := device.List(kind)
	chosen, _ := device.Choose(all, wanted)
	var rows []api.Device
	for i, info := range all {
		rows = append(rows, api.Device{Kind: string(kind), Name: info.Name, Chosen: i == chosen})
	}
	return rows, err
}

func (d deviceCommands) test(req *serve.Request, _ api.None) (api.Text, error) {
	used, level, err := d.phone.Test(req.Context, testTime, func(step string) {
		req.Hint(step)
		_ = req.Flush() // the test stops by its context if the client has gone
	})
	if err != nil {
		return api.Text{}, err
	}
	microphone, speaker := used[0].Name, used[1].Name
	if level == 0 {
		return api.Text{}, device.Silence(microphone)
	}
	decibels := 20 * math.Log10(level)
	return api.Text{Text: fmt.Sprintf("%s heard up to %.0f dB, which was played on %s.", microphone, decibels, speaker)}, nil
}

func (d deviceCommands) sheet(sheet *serve.Sheet) error {
	sheet.Title = "Microphone and speaker"
	all, err := d.list(sheet.Request, api.None{})
	if err != nil {
		return err
	}
	for i, found := range all {
		// Each kind of device is chosen by the setting of its name.
		if i == 0 || found.Kind != all[i-1].Kind {
			sheet.Heading(text.Capital(found.Kind))
			sheet.Row("System default", "", api.Config.Action(api.ConfigInput{Name: found.Kind, Value: "default"}))
		}
		sheet.Row(found.Name, text.When(found.Chosen, "in use"), api.Config.Action(api.ConfigInput{Name: found.Kind, Value: found.Name}))
	}
	sheet.Row("Test them", "", api.TestDevices.Action(api.None{}))
	return nil
}
