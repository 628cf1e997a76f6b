package calls_test

import (
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"teamroom/calls/speech"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	feature "teamroom/internal/features/calls"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

// serveModels publishes narrow models with whisper.cpp's header. It returns the variable that points to them, and counts downloads.
func serveModels(t *testing.T) (variable string, downloads *atomic.Int32) {
	files := map[string][]byte{}
	var catalogue speech.Catalogue
	for i, name := range []string{"tiny", "base", "small"} {
		width := int32(20 * (i + 1))
		header := []int32{0x67676d6c, 51865, 1500, width, 1, 1, 448, width, 1, 1, 80, 1}
		content := append(crew.Must(binary.Append(nil, binary.LittleEndian, header))(t), make([]byte, 110_000*width)...)
		model := speech.Published{Name: name, Size: int64(len(content)), SHA1: fmt.Sprintf("%x", sha1.Sum(content))}
		catalogue = append(catalogue, model)
		files[model.File()] = content
	}
	feature.UseCatalogue(t, catalogue)
	downloads = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		_, _ = w.Write(files[path.Base(r.URL.Path)])
	}))
	t.Cleanup(server.Close)
	return "HF_ENDPOINT=" + server.URL, downloads
}

func TestOneCommandFetchesAModelOnce(t *testing.T) {
	mirror, downloads := serveModels(t)
	m := harness.New(t, mirror)
	const beforeFetching = "whisper-cli was not found.\nFetching the model"
	m.Expect("call model", beforeFetching, "its checksum is right", "whisper-cli is not on the daemon's PATH", "install whisper.cpp")
	row := harness.Call(m, api.CallModel, api.SpeechModelInput{})
	if row.Fetched || !row.Chosen || downloads.Load() != 1 {
		t.Errorf("a second time it gave %+v, after %d downloads", row, downloads.Load())
	}
	m.Refuse("call model ../enormous", "choose one of tiny, base, small")
	if names := harness.List(m, api.Complete, api.CompleteInput{Of: api.OfSpeechModel}); !slices.Contains(names, "small") {
		t.Errorf("it completes %q", names)
	}
}

func TestItSaysWhichModelCallsUse(t *testing.T) {
	mirror, _ := serveModels(t)
	bin := t.TempDir()
	if err := proc.WriteProgram(filepath.Join(bin, "whisper-cli"), []byte("#!/bin/sh\n")); err != nil {
		t.Fatal(err)
	}
	m := harness.New(t, mirror, "PATH="+bin)
	m.Expect("call model small", "Calls use it from now on.")
	m.Expect("call model", "The model small is already at", "Calls use it.")
	m.Expect("call model ggml-tiny.bin", "Fetched the model tiny", "Calls use small")
	m.Run("config transcriber whisper-cli")
	m.Expect("call model", "The model small is already at", "while the setting `transcriber` names a command")
}

func TestAnotherFileOfThatNameIsReplacedOnlyIfYouSaySo(t *testing.T) {
	mirror, downloads := serveModels(t)
	m := harness.New(t, mirror)
	m.Write(".teamroom/models/ggml-tiny.bin", "my own")
	m.Refuse("call model tiny", "Replace it?")
	if m.Read(".teamroom/models/ggml-tiny.bin") != "my own" || downloads.Load() != 0 {
		t.Error("it was replaced unasked")
	}
	m.Expect("call model tiny --yes", "Fetched the model tiny")
}
