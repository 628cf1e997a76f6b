package calls

import (
	"errors"
	"io/fs"
	"slices"

	"teamroom/calls"
	"teamroom/calls/speech"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
)

// catalogue is the models that can be fetched. Tests replace it with those of their own server.
var catalogue = speech.WhisperModels()

// modelCommands fetch the speech models that transcripts need.
type modelCommands struct {
	phone     *calls.Phone
	catalogue speech.Catalogue
}

func (m modelCommands) register(r *serve.Registry) {
	serve.Stream(r, api.CallModel, m.provide)
	r.Completers.Add(string(api.OfSpeechModel), func(*serve.Request, string) ([]string, error) { return m.catalogue.Names(), nil })
}

// provide sees to it that a model is here and whole, and says what else transcripts need.
func (m modelCommands) provide(req *serve.Request, in api.SpeechModelInput, give func(api.SpeechModel)) error {
	programs := m.phone.Settings().Programs
	row, err := m.obtain(req, programs, in.Name)
	if err != nil {
		return err
	}
	best, _ := programs.BestModel()
	row.Chosen = best.Path == row.Path
	give(row)
	req.Hint(modelAdvice(programs, row))
	return nil
}

func (m modelCommands) obtain(req *serve.Request, programs speech.Programs, name string) (api.SpeechModel, error) {
	if name == "" {
		best, found := programs.BestModel()
		if !found {
			return m.obtain(req, programs, programs.Machine().DefaultModel())
		}
		if !slices.Contains(m.catalogue.Names(), best.Name) {
			return api.SpeechModel{Name: best.Name, Path: best.Path}, nil // the owner's own, with no checksum to compare
		}
		name = best.Name
	}
	model, err := m.catalogue.Find(name)
	if err != nil {
		return api.SpeechModel{}, api.UsageError(err.Error())
	}

	// The caller's proxy comes before the daemon's, which a daemon that was started at login lacks.
	downloader := speech.NewDownloader(programs.Models, programs.Env.With(req.Env...))
	row := api.SpeechModel{Name: model.Name, Path: downloader.Path(model)}
	whole, err := downloader.Verify(model)
	switch {
	case whole:
		return row, nil
	case err == nil:
		err = req.Confirmf("%s is damaged, or is not whisper.cpp's %s. Replace it?", row.Path, model.Name)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err != nil {
		return row, err
	}

	if _, err := programs.FindWhisper(); err != nil && programs.UsesWhisper() {
		req.Hint("Transcripts need whisper.cpp as well as a model, and whisper-cli was not found.")
	}
	req.Hintf("Fetching the model %s, of about %s…", model.Name, text.Size(model.Size))
	_ = req.Flush() // the download stops by its context if the client has gone
	row.Fetched = true
	return row, downloader.Fetch(req.Context, model, func(arrived, total int64) {
		req.Progressf("%s: %s of %s", model.Name, text.Size(arrived), text.Size(total))
	})
}

// modelAdvice says whether a model that is here will be used, and if not, why.
func modelAdvice(programs speech.Programs, row api.SpeechModel) string {
	if !programs.UsesWhisper() {
		return "It is not used while the setting `transcriber` names a command; `teamroom config transcriber default` changes that."
	}
	if err := programs.Deaf(); err != nil {
		return text.Sentence(err.Error())
	}
	best, _ := programs.BestModel()
	machine := programs.Machine()
	switch {
	case !row.Chosen:
		return "Calls use " + best.Name + ", the most accurate here for your language that is likely to keep up. " +
			"To use " + row.Name + ", remove " + best.Path + "."
	case !machine.Understands(best):
		return "It knows only English; `teamroom call model " + machine.DefaultModel() + "` fetches one for other languages."
	case !machine.KeepsUp(best):
		return "It may be too slow for a call on this machine; `teamroom call model " + machine.DefaultModel() + "` fetches a faster one."
	case !row.Fetched:
		return "Calls use it."
	}
	return "Calls use it from now on."
}
