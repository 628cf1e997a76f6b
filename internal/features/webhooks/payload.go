package webhooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/slack"
)

var colour = lazyregexp.New(`\x1b\[[0-9;]*[mK]`)

// textOf returns what a request would post. curl calls all that it sends a form, so the body says more than its type.
func textOf(r *http.Request) (string, error) {
	body, err := io.ReadAll(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return "", errTooLarge
	}
	if err != nil {
		return "", errPayload
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	kind := strings.ToLower(r.Header.Get("Content-Type"))
	saysText := strings.HasPrefix(kind, "text/")
	plain := strings.TrimRight(string(body), "\r\n")

	payload := cmp.Or(r.PostFormValue("payload"), plain)
	markdown, err := readPayload(payload)
	unencoded, isForm := strings.CutPrefix(plain, "payload=")
	if isForm && errors.Is(err, errPayload) {
		markdown, err = readPayload(unencoded) // curl -d does not escape a % or a semicolon
	}
	if err == nil && (markdown != "" || !saysText) {
		return colour.ReplaceAllString(markdown, ""), nil
	}
	saysPayload := payload != plain || strings.Contains(kind, "json") || strings.HasPrefix(kind, "multipart/")
	looksLikePayload := isForm || strings.HasPrefix(strings.TrimSpace(plain), "{")
	if saysPayload || looksLikePayload && !saysText {
		return "", cmp.Or(err, error(errPayload))
	}
	return colour.ReplaceAllString(plain, ""), nil
}

// readPayload returns the Markdown of one of Slack's payloads.
func readPayload(payload string) (string, error) {
	document := []byte(payload)
	strict := json.Valid(document)
	if !strict {
		document = requote(document)
	}
	if text.CheckJSON(document, slack.MaxValues) != nil {
		return "", errTooLarge
	}
	if !strict {
		var err error
		document, err = hujson.Standardize(document) // it takes out trailing commas
		if err != nil {
			return "", errPayload
		}
	}
	var content slack.Content
	if json.Unmarshal(document, &content) != nil {
		return "", errPayload
	}
	return slack.Names{}.Markdown(content), nil
}
