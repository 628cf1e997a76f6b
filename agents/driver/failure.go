package driver

import (
	"fmt"
	"net/http"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

var (
	outOfCredit = lazyregexp.New(`(?i)insufficient_quota|credit balance|billing|out of credit|spend.?limit`)
	usageLimit  = lazyregexp.New(`(?i)usage.?limit|hit your .*limit`)
	tooLong     = lazyregexp.New(`(?i)prompt is too long|context.?(length|window)`)
)

// ProviderError is the failure of a turn whose model's provider refused or failed, with
// an HTTP status if that is known. The provider's own words can name the owner's
// account, so they are its details, and the room gets a cause in our words.
func ProviderError(status int, said string) error {
	cause := "the model's provider gave an error"
	switch {
	case status == http.StatusPaymentRequired || outOfCredit.MatchString(said):
		cause = "its owner's account is out of credit"
	case usageLimit.MatchString(said):
		cause = "its owner's account has reached its usage limit"
	case status == http.StatusTooManyRequests:
		cause = "the model's provider is limiting requests"
	case status == http.StatusRequestEntityTooLarge || tooLong.MatchString(said):
		cause = "the conversation is too long for the model"
	case status == http.StatusForbidden:
		cause = "its owner's account may not use that model"
	case status == http.StatusNotFound:
		cause = "the provider does not know the model that its owner has set"
	case status >= http.StatusInternalServerError:
		cause = "the model's provider is failing or overloaded"
	}
	if status != 0 {
		cause += fmt.Sprintf(" (%d)", status)
	}
	return DetailedFailure{Failure(cause), said}
}

// UnknownRequest tells the thread that an agent's request, of a kind that its driver
// does not know, was refused. It returns the words of the refusal for the agent.
func UnknownRequest(host Host, kind string) string {
	host.Note("The agent made a request that teamroom does not know, so it was refused: " + text.Clip(kind, 80) + ".")
	return "teamroom does not handle " + kind
}

// InputDeclined is the Note for an MCP server that asked for a form to be filled in, or a page to be opened.
func InputDeclined(server string) string {
	return "The MCP server " + text.Clip(server, 40) + " asked for input that a thread cannot give, so that was declined."
}

// DetailedFailure is a Failure with details that only the owner may see. The room is told where they are.
type DetailedFailure struct {
	Cause   Failure
	Details string
}

func (f DetailedFailure) Error() string { return string(f.Cause) + ": " + strings.TrimSpace(f.Details) }

func (f DetailedFailure) Unwrap() error { return f.Cause }
