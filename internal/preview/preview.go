// Package preview is all that teamroom reads from the web: what a page says of
// itself, and Klipy's GIFs. It visits only public addresses.
package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	life    = time.Hour
	maxKept = 1000
	maxHead = 512 << 10
	maxGIF  = 10 << 20
	// Limits on the answer to a search for GIFs.
	maxAnswer, maxAnswerValues = 4 << 20, 50_000
)

// Page is what a page's head says. It is empty for one that says nothing.
type Page struct {
	Title, Description string
}

type kept struct {
	Page
	err   error
	since time.Time
}

// Web fetches previews and GIFs.
type Web struct {
	client *http.Client

	mu    sync.Mutex
	pages map[string]kept
}

// New returns a Web on a network.
func New(n Network) *Web { return &Web{client: n.client(), pages: map[string]kept{}} }

// get leaves the address out of its errors, as Klipy's holds a key.
func (w *Web) get(ctx context.Context, address string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the address is malformed")
	}
	req.Header.Set("User-Agent", "teamroom (link preview)")
	res, err := w.client.Do(req)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	if res.StatusCode != http.StatusOK {
		_ = res.Body.Close()
		return nil, status(res.StatusCode)
	}
	return res, nil
}

type status int

func (s status) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

// Page returns a link's preview. It, or why there is none, is kept for an hour.
func (w *Web) Page(ctx context.Context, link string) (Page, error) {
	w.mu.Lock()
	k, known := w.pages[link]
	w.mu.Unlock()
	if known && time.Since(k.since) < life {
		return k.Page, k.err
	}
	if k.Page, k.err = w.fetch(ctx, link); ctx.Err() == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		if len(w.pages) >= maxKept {
			clear(w.pages)
		}
		k.since = time.Now().Round(0) // by the wall, which goes on in a sleep
		w.pages[link] = k
	}
	return k.Page, k.err
}

func (w *Web) fetch(ctx context.Context, link string) (Page, error) {
	res, err := w.get(ctx, link)
	if err != nil {
		return Page{}, err
	}
	defer res.Body.Close()
	kind := res.Header.Get("Content-Type")
	if !strings.Contains(kind, "html") {
		return Page{}, nil
	}
	body, err := charset.NewReader(io.LimitReader(res.Body, maxHead), kind)
	if err != nil {
		return Page{}, err
	}
	said := headOf(body)
	return Page{
		Title:       text.Clip(cmp.Or(said["og:title"], said["title"]), 150),
		Description: text.Clip(cmp.Or(said["og:description"], said["description"]), 300),
	}, nil
}

// headOf returns a page's title and its meta tags, by name.
func headOf(page io.Reader) map[string]string {
	said := map[string]string{}
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		switch tag := tokens.Token(); {
		case tag.Type != html.StartTagToken && tag.Type != html.SelfClosingTagToken:
		case tag.Data == "body":
			return said
		case tag.Data == "title" && tokens.Next() == html.TextToken:
			said["title"] = cmp.Or(said["title"], tokens.Token().Data)
		case tag.Data == "meta":
			attr := map[string]string{}
			for _, a := range tag.Attr {
				attr[a.Key] = a.Val
			}
			said[strings.ToLower(cmp.Or(attr["property"], attr["name"]))] = attr["content"]
		}
	}
	return said
}

// GIF is one of Klipy's.
type GIF struct {
	Title, URL string
}

// ErrNoKey says how to get one.
var ErrNoKey = errors.New("GIFs need your own Klipy key; get one free at partner.klipy.com, then run `teamroom config klipy_key KEY`")

// FirstGIF returns the link of the first GIF that a search finds.
func (w *Web) FirstGIF(ctx context.Context, key, query string) (string, error) {
	gifs, err := w.GIFs(ctx, key, query)
	if len(gifs) > 0 {
		return gifs[0].URL, nil
	}
	if err != nil {
		return "", err
	}
	return "", errors.New("none was found")
}

// GIFs searches Klipy.
func (w *Web) GIFs(ctx context.Context, key, query string) (gifs []GIF, err error) {
	if key == "" {
		return nil, ErrNoKey
	}
	// Klipy wants an id for each user, and gets one that says nothing of them.
	values := url.Values{"q": {query}, "page": {"1"}, "per_page": {"12"}, "content_filter": {"medium"}, "customer_id": {"teamroom"}}
	res, err := w.get(ctx, "https://api.klipy.com/api/v1/"+url.PathEscape(key)+"/gifs/search?"+values.Encode())
	if s, ok := errors.AsType[status](err); ok && s/100 == 4 && s != http.StatusTooManyRequests {
		return nil, fmt.Errorf("the key was refused by Klipy (%w); check it at partner.klipy.com", err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot search Klipy: %w", err)
	}
	defer res.Body.Close()
	var answer struct {
		Data struct {
			Data []struct {
				Title string
				File  map[string]struct{ GIF struct{ URL string } }
			}
		}
	}
	raw, err := io.ReadAll(io.LimitReader(res.Body, maxAnswer))
	if err == nil {
		err = text.CheckJSON(raw, maxAnswerValues)
	}
	if err == nil {
		err = json.Unmarshal(raw, &answer)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read Klipy's answer: %w", err)
	}
	for _, item := range answer.Data.Data {
		if link := cmp.Or(item.File["sm"].GIF.URL, item.File["md"].GIF.URL, item.File["hd"].GIF.URL); room.IsGIF(link) {
			gifs = append(gifs, GIF{text.Clip(item.Title, 80), link})
		}
	}
	return gifs, nil
}

// Download returns the bytes of one of Klipy's GIFs.
func (w *Web) Download(ctx context.Context, link string) ([]byte, error) {
	if !room.IsGIF(link) {
		return nil, errors.New("only Klipy's links are shown as GIFs")
	}
	res, err := w.get(ctx, link)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	return io.ReadAll(io.LimitReader(res.Body, maxGIF))
}
