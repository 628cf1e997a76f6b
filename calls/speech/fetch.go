package speech

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"teamroom/internal/base/atomicfile"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	// Models are at this host and path, as in whisper.cpp's models/download-ggml-model.sh.
	defaultHost = "https://huggingface.co"
	modelsPath  = "/ggerganov/whisper.cpp/resolve/main/"
	// stallTime is how long a download may bring nothing.
	stallTime = time.Minute
	// spareDisk is the room that a download leaves, so that it does not keep messages from being stored.
	spareDisk = 50 * mebibyte
)

var errStalled = errors.New("nothing came for a minute")

// Downloader fetches models into a folder.
type Downloader struct {
	Folder string
	// Host is the URL of Hugging Face, or of a mirror.
	Host      string
	Transport http.RoundTripper
}

// NewDownloader returns one that uses an environment's proxy, and the mirror in its HF_ENDPOINT as Hugging Face's own tools do.
func NewDownloader(folder string, env proc.Env) Downloader {
	variable := func(name string) string { return cmp.Or(env.Get(name), env.Get(strings.ToLower(name))) }
	proxies := httpproxy.Config{HTTPProxy: variable("HTTP_PROXY"), HTTPSProxy: variable("HTTPS_PROXY"), NoProxy: variable("NO_PROXY")}
	proxyFor := proxies.ProxyFunc()
	return Downloader{
		Folder:    folder,
		Host:      strings.TrimRight(cmp.Or(env.Get("HF_ENDPOINT"), defaultHost), "/"),
		Transport: &http.Transport{DisableKeepAlives: true, Proxy: func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }},
	}
}

// Path is where a model is kept.
func (d Downloader) Path(model Published) string { return filepath.Join(d.Folder, model.File()) }

// Verify reports whether the file of a model has its checksum. With no such file, the error is fs.ErrNotExist.
func (d Downloader) Verify(model Published) (bool, error) {
	file, err := os.Open(d.Path(model))
	if err != nil {
		return false, err
	}
	defer file.Close()
	sum := sha1.New()
	if _, err := io.Copy(sum, file); err != nil {
		return false, err
	}
	return hex.EncodeToString(sum.Sum(nil)) == model.SHA1, nil
}

// Fetch downloads a model. Its file appears, or is replaced, only once all of it has come with the right checksum.
func (d Downloader) Fetch(ctx context.Context, model Published, progress func(arrived, total int64)) error {
	err := d.fetch(ctx, model, progress)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("the disk of %s has no room for %s, which takes %s; free some, or choose a smaller model",
			d.Folder, model.Name, text.Size(model.Size))
	}
	if err != nil {
		return fmt.Errorf("%s was not fetched: %w", model.Name, err)
	}
	return nil
}

func (d Downloader) fetch(ctx context.Context, model Published, progress func(arrived, total int64)) error {
	if err := os.MkdirAll(d.Folder, 0o700); err != nil {
		return err
	}
	if err := checkRoom(d.Folder, model.Size+spareDisk); err != nil {
		return err
	}
	file, err := atomicfile.Create(d.Folder, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()

	sum := sha1.New()
	if err := d.download(ctx, model, io.MultiWriter(file, sum), progress); err != nil {
		return err
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != model.SHA1 {
		return fmt.Errorf("what came has the checksum %s and not %s, so it was dropped; "+
			"try again, on another network if this one changes downloads", got, model.SHA1)
	}
	return file.Commit(d.Path(model))
}

func checkRoom(folder string, bytes int64) error {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(folder, &disk); err != nil {
		return err
	}
	if disk.Bavail*uint64(disk.Bsize) < uint64(bytes) {
		return syscall.ENOSPC
	}
	return nil
}

// download copies the server's file to a writer.
func (d Downloader) download(ctx context.Context, model Published, to io.Writer, progress func(arrived, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTime, func() { cancel(errStalled) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.Host+modelsPath+model.File(), nil)
	if err != nil || request.URL.Host == "" {
		return errors.New("HF_ENDPOINT is no URL such as " + defaultHost)
	}
	response, err := (&http.Client{Transport: d.Transport}).Do(request)
	if failure, isHTTP := errors.AsType[*url.Error](err); isHTTP {
		return fmt.Errorf("%s cannot be reached (%w); check your connection, or set HTTPS_PROXY", request.URL.Host, failure.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %d %s; try again later", request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}

	total := response.ContentLength
	if total < 0 {
		total = model.Size
	}
	var arrived int64
	counter := writerFunc(func(n int) {
		stalled.Reset(stallTime)
		arrived += int64(n)
		progress(arrived, total)
	})
	// A server that sends far too much is cut off, and then fails the checksum.
	_, err = io.Copy(io.MultiWriter(to, counter), io.LimitReader(response.Body, model.Size+model.Size/10))
	if err != nil {
		return fmt.Errorf("the download stopped at %s of %s (%w); try again", text.Size(arrived), text.Size(total), err)
	}
	return nil
}

// writerFunc is told the length of each write.
type writerFunc func(n int)

func (f writerFunc) Write(p []byte) (int, error) {
	f(len(p))
	return len(p), nil
}
