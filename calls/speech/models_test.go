package speech

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
)

// shapes has the width, the layers and the size of the file in MiB of each of Whisper's sizes.
var shapes = map[string]struct{ width, audioLayers, textLayers, size int32 }{
	"tiny": {384, 4, 4, 75}, "base": {512, 6, 6, 142}, "small": {768, 12, 12, 466}, "medium": {1024, 24, 24, 1462},
	"large-v3": {1280, 32, 32, 2951}, "large-v3-turbo": {1280, 32, 4, 1549},
}

// writeModel makes a sparse file with the header and the length of a model, or with the header of Silero's voice detector.
func writeModel(t *testing.T, folder, name string) string {
	t.Helper()
	plain, quantised := strings.CutSuffix(name, "-q5_0")
	plain, english := strings.CutSuffix(plain, ".en")
	shape := shapes[plain]
	size := int64(shape.size) * mebibyte
	header := modelHeader{
		Magic: ggmlMagic, Vocabulary: englishVocabulary + 1, FileType: 1,
		AudioState: shape.width, AudioLayers: shape.audioLayers, TextLayers: shape.textLayers,
	}
	if english {
		header.Vocabulary = englishVocabulary
	}
	if quantised {
		header.FileType, size = 2008, size*547/1549
	}
	if strings.HasPrefix(name, "silero") {
		header, size = modelHeader{Magic: ggmlMagic, Vocabulary: 10}, mebibyte
	}
	content, err := binary.Append(nil, binary.LittleEndian, header)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "ggml-"+name+".bin")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheBestModelIsPicked(t *testing.T) {
	for _, c := range []struct{ platform, locale, present, want string }{
		{"linux/amd64", "", "base small tiny", "small"},
		{"linux/amd64", "", "base large-v3 large-v3-turbo medium", "base"},
		{"darwin/amd64", "", "large-v3-turbo small", "small"},
		{"darwin/arm64", "", "base large-v3 large-v3-turbo-q5_0 medium", "large-v3-turbo-q5_0"},
		{"linux/arm64", "", "large-v3 medium", "medium"},
		{"linux/amd64", "", "small small-q5_0", "small"},
		{"linux/amd64", "", "base small-q5_0", "small-q5_0"},
		{"linux/amd64", "en_GB.UTF-8", "base base.en", "base.en"},
		{"linux/amd64", "C.UTF-8", "tiny tiny.en", "tiny.en"},
		{"linux/amd64", "en_US.UTF-8", "base.en small", "small"},
		{"linux/amd64", "de_DE.UTF-8", "small.en tiny", "tiny"},
		{"linux/amd64", "de_DE.UTF-8", "small.en", "small.en"},
		{"linux/amd64", "", "silero-v6.2.0 tiny", "tiny"},
		{"linux/amd64", "", "silero-v6.2.0", ""},
	} {
		folder := t.TempDir()
		for name := range strings.FieldsSeq(c.present) {
			writeModel(t, folder, name)
		}
		system, arch, _ := strings.Cut(c.platform, "/")
		best, _ := MachineOf(system, arch, proc.Env{"LANG=" + c.locale}).Best(ModelsIn(folder))
		if best.Name != c.want {
			t.Errorf("%+v: got %q", c, best.Name)
		}
	}
}

func TestAFileThatIsCutShortOrNoModelIsPassedOver(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "[odd] name")
	if err := os.MkdirAll(filepath.Join(folder, "ggml-folder.bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(writeModel(t, folder, "small"), 400*mebibyte); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "ggml-base.bin"), []byte(strings.Repeat("<p>Not found", 10)), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(writeModel(t, folder, "tiny"), filepath.Join(folder, "ggml-my-own.bin")); err != nil {
		t.Fatal(err)
	}
	if models := ModelsIn(folder); len(models) != 1 || models[0].Name != "my-own" {
		t.Errorf("the models are %+v", models)
	}
}

func TestWhisperIsRunWithTheBestModelOnceItHasAll(t *testing.T) {
	bin := t.TempDir()
	programs := Programs{Env: proc.Env{"PATH=" + bin}, Folder: t.TempDir(), Models: t.TempDir()}
	if err := programs.Deaf(); err == nil || !strings.Contains(err.Error(), "`teamroom call model`") {
		t.Errorf("with no model: %v", err)
	}
	writeModel(t, programs.Models, "base")
	small := writeModel(t, programs.Models, "small")
	if err := programs.Deaf(); err == nil || !strings.Contains(err.Error(), "install whisper.cpp") {
		t.Errorf("with no program: %v", err)
	}
	if err := proc.WriteProgram(filepath.Join(bin, "whisper-cli"), []byte("#!/bin/sh\necho \"$1 $2 [BLANK_AUDIO]\"\n")); err != nil {
		t.Fatal(err)
	}
	if words, err := programs.Transcribe(t.Context(), make([]float32, 4800)); err != nil || words != "-m "+small {
		t.Errorf("it gave %q, %v", words, err)
	}
}
