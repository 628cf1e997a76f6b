package speech

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"teamroom/internal/base/proc"
)

var (
	content   = bytes.Repeat([]byte("weights "), 20_000)
	published = Published{Name: "base", Size: int64(len(content)), SHA1: fmt.Sprintf("%x", sha1.Sum(content))}
)

func downloaderFor(t *testing.T, handler http.HandlerFunc) Downloader {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return NewDownloader(filepath.Join(t.TempDir(), "models"), proc.Env{"HF_ENDPOINT=" + server.URL + "/"})
}

func sendHalf(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content[:len(content)/2])
}

func ignoreProgress(int64, int64) {}

func TestAModelIsFetchedThroughARedirectWithProgress(t *testing.T) {
	d := downloaderFor(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/ggerganov/whisper.cpp/resolve/main/ggml-base.bin":
			http.Redirect(w, r, "/storage", http.StatusFound)
		case "/storage":
			_, _ = w.Write(content)
		default:
			http.NotFound(w, r)
		}
	})
	var steps []int64
	err := d.Fetch(t.Context(), published, func(arrived, total int64) {
		steps = append(steps, 100*arrived/total)
		if _, err := os.Stat(d.Path(published)); err == nil {
			t.Error("the file has its name before it is checked")
		}
	})
	if err != nil || len(steps) < 2 || steps[len(steps)-1] != 100 {
		t.Fatalf("it ended with %v, after the percentages %v", err, steps)
	}
	if whole, err := d.Verify(published); !whole {
		t.Errorf("the file is not whole: %v", err)
	}
}

func TestAFailedDownloadLeavesTheFolderAsItWas(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(content)
		}
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"cut":     {sendHalf, "stopped at 80 KB of 160 KB"},
		"changed": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToUpper(content)) }, "has the checksum"},
		"endless": {endless, "has the checksum"},
		"missing": {http.NotFound, "answered 404 Not Found"},
		"hung up": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "cannot be reached"},
	} {
		d := downloaderFor(t, c.handler)
		d.Folder = t.TempDir()
		if err := os.WriteFile(d.Path(published), []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := d.Fetch(t.Context(), published, ignoreProgress); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: it ended with %v", name, err)
		}
		entries, _ := os.ReadDir(d.Folder)
		kept, _ := os.ReadFile(d.Path(published))
		if len(entries) != 1 || string(kept) != "old" {
			t.Errorf("%s: the folder has %v, and the file %d bytes", name, entries, len(kept))
		}
	}
}

func TestADownloadEndsWithItsContext(t *testing.T) {
	d := downloaderFor(t, func(w http.ResponseWriter, r *http.Request) {
		sendHalf(w, r)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := d.Fetch(ctx, published, func(int64, int64) { cancel() })
	if entries, _ := os.ReadDir(d.Folder); !errors.Is(err, context.Canceled) || len(entries) > 0 {
		t.Errorf("it ended with %v, and left %v", err, entries)
	}
}

func TestADownloadThatStallsIsGivenUp(t *testing.T) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		dial := func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				_, _ = server.Read(make([]byte, 4096))
				_, _ = io.WriteString(server, "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nsome")
			}()
			return client, nil
		}
		d := Downloader{Folder: folder, Host: "http://127.0.0.1", Transport: &http.Transport{DialContext: dial}}
		if err := d.Fetch(t.Context(), published, ignoreProgress); !errors.Is(err, errStalled) {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestNothingIsAskedForIfTheDiskHasNoRoom(t *testing.T) {
	d := downloaderFor(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") })
	huge := Published{Name: "huge", Size: 1 << 62}
	if err := d.Fetch(t.Context(), huge, ignoreProgress); err == nil || !strings.Contains(err.Error(), "has no room for huge") {
		t.Errorf("it ended with %v", err)
	}
}

func TestEachDefaultModelCanBeFetched(t *testing.T) {
	for _, machine := range []Machine{{}, {HasGPU: true}} {
		if _, err := WhisperModels().Find(machine.DefaultModel()); err != nil {
			t.Error(err)
		}
	}
}
