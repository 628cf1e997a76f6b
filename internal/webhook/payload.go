package webhook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"teamroom/internal/slack"
)

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// textOf returns what a request would post. curl calls all that it sends a form, so the body says more than its type.
func textOf(r *http.Request) (string, error) {
	body, err := io.ReadAll(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return "", errTooLarge
	} else if err != nil {
		return "", errPayload
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	kind, plain := strings.ToLower(r.Header.Get("Content-Type")), strings.TrimRight(string(body), "\r\n")
	payload := cmp.Or(r.PostFormValue("payload"), plain)
	if unencoded, is := strings.CutPrefix(plain, "payload="); is && !json.Valid([]byte(payload)) {
		payload = unencoded // curl -d does not escape a % or a semicolon
	}
	var content slack.Content
	switch err := json.Unmarshal([]byte(payload), &content); {
	case err == nil && (content.Words() != "" || !strings.HasPrefix(kind, "text/")):
		return colour.ReplaceAllString(slack.Names{}.Convert(content.Words()), ""), nil
	case payload != plain || strings.Contains(kind, "json") || strings.HasPrefix(kind, "multipart/"):
		return "", errPayload
	case !strings.HasPrefix(kind, "text/") && (strings.HasPrefix(strings.TrimSpace(plain), "{") || strings.HasPrefix(plain, "payload=")):
		return "", errPayload
	}
	return colour.ReplaceAllString(plain, ""), nil
}
