package speech

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"teamroom/internal/base/proc"
)

const (
	modelPrefix, modelSuffix = "ggml-", ".bin"

	ggmlMagic = 0x67676d6c
	// englishVocabulary is the number of tokens in an English-only model. A multilingual one has more.
	englishVocabulary = 51864
	// A header's file type has the version of its quantisation in the thousands.
	quantisationFactor = 1000

	// The most weights with which whisper-cli keeps up with speech: up to small on a processor, and up to turbo on Apple's GPU.
	maxLiveWeights, maxLiveWeightsOnGPU = 300e6, 900e6
)

// bitsPerWeight is by ggml's file type. Any other type is taken to have minBitsPerWeight.
var bitsPerWeight = map[int32]float64{0: 32, 1: 16, 2: 4.5, 3: 5, 7: 8.5, 8: 5.5, 9: 6}

const minBitsPerWeight = 2

// Model is a whisper.cpp model on this machine.
type Model struct {
	Name, Path  string
	EnglishOnly bool
	// Weights grows with both its accuracy and the time that it takes.
	Weights       float64
	BitsPerWeight float64
}

// modelHeader is how the file of a model begins, as whisper_model_load reads it.
type modelHeader struct {
	Magic, Vocabulary                                 int32
	AudioContext, AudioState, AudioHeads, AudioLayers int32
	TextContext, TextState, TextHeads, TextLayers     int32
	Mels, FileType                                    int32
}

// weights counts those of the large matrices, which are about 95% of a model's.
func (h modelHeader) weights() float64 {
	width := float64(h.AudioState)
	matrices := 12*float64(h.AudioLayers) + 16*float64(h.TextLayers)
	return matrices*width*width + float64(h.Vocabulary)*width
}

// readModel reports false for a file that is some other kind of model, such as a voice detector, or too short for its weights.
func readModel(path string) (Model, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return Model{}, false
	}
	file, err := os.Open(path)
	if err != nil {
		return Model{}, false
	}
	defer file.Close()
	var header modelHeader
	if err := binary.Read(file, binary.LittleEndian, &header); err != nil {
		return Model{}, false
	}
	if header.Magic != ggmlMagic || header.Vocabulary < englishVocabulary {
		return Model{}, false
	}
	model := Model{
		Name:          strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), modelPrefix), modelSuffix),
		Path:          path,
		EnglishOnly:   header.Vocabulary == englishVocabulary,
		Weights:       header.weights(),
		BitsPerWeight: cmp.Or(bitsPerWeight[header.FileType%quantisationFactor], minBitsPerWeight),
	}
	return model, float64(info.Size()) >= model.Weights*model.BitsPerWeight/8
}

// ModelsIn returns the models in a folder. One that cannot be read has none.
func ModelsIn(folder string) []Model {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil
	}
	var models []Model
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), modelPrefix) || !strings.HasSuffix(entry.Name(), modelSuffix) {
			continue
		}
		if model, usable := readModel(filepath.Join(folder, entry.Name())); usable {
			models = append(models, model)
		}
	}
	return models
}

// Machine is what the choice of a model depends on.
type Machine struct {
	// HasGPU says that whisper.cpp's usual build runs on one here, as on Apple silicon.
	HasGPU bool
	// OtherLanguage says that the owner's locale names a language, and not English.
	OtherLanguage bool
}

// MachineOf describes a machine by its GOOS, its GOARCH and its owner's environment.
func MachineOf(system, arch string, env proc.Env) Machine {
	locale := cmp.Or(env.Get("LC_ALL"), env.Get("LC_MESSAGES"), env.Get("LANG"), "C")
	language, _, _ := strings.Cut(strings.ReplaceAll(locale, ".", "_"), "_")
	return Machine{
		HasGPU:        system == "darwin" && arch == "arm64",
		OtherLanguage: !slices.Contains([]string{"en", "C", "POSIX"}, language),
	}
}

// Machine describes this one.
func (p Programs) Machine() Machine { return MachineOf(runtime.GOOS, runtime.GOARCH, p.Env) }

// DefaultModel names the one to fetch if none is asked for.
func (m Machine) DefaultModel() string {
	if m.HasGPU {
		return "small"
	}
	return "base"
}

// KeepsUp reports whether a model is fast enough for a live call.
func (m Machine) KeepsUp(model Model) bool {
	if m.HasGPU {
		return model.Weights <= maxLiveWeightsOnGPU
	}
	return model.Weights <= maxLiveWeights
}

// Understands reports whether a model knows the owner's language.
func (m Machine) Understands(model Model) bool { return !m.OtherLanguage || !model.EnglishOnly }

// Best picks, of the models that know the owner's language, the largest that keeps up, or else the smallest.
// Of one size it prefers the English-only model, and then the least quantised.
func (m Machine) Best(models []Model) (best Model, found bool) {
	if len(models) == 0 {
		return Model{}, false
	}
	return slices.MaxFunc(models, func(a, b Model) int { return slices.Compare(m.rank(a), m.rank(b)) }), true
}

// rank lists a model's merits, the one that counts most first.
func (m Machine) rank(model Model) []int {
	// An English-only model has one token fewer, which makes it no smaller a size.
	size := int(model.Weights / 1e6)
	if !m.KeepsUp(model) {
		size = -size
	}
	return []int{oneIf(m.Understands(model)), size, oneIf(model.EnglishOnly), int(model.BitsPerWeight * 2)}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
