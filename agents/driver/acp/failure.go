package acp

import (
	"errors"
	"io"
	"net/http"
	"strconv"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// authRequired is the protocol's code for a missing login.
const authRequired = -32000

var (
	refusedLogin = lazyregexp.New(`(?i)\b401\b|unauthori[sz]ed|unauthenticated|authentication|` +
		`api key not valid|(invalid|incorrect) (x-)?api.key`)
	// quotedStatus finds an HTTP status in an error that an agent gives only as text.
	quotedStatus = lazyregexp.New(`(?i)(?:status|code|error)\W{1,4}([45]\d\d)\b`)
)

func (c *conversation) didNotStart(why error) error {
	return driver.DetailedFailure{Cause: driver.Failure(c.agent + " did not start"), Details: why.Error()}
}

// startFailure words an error from before the first prompt.
func (c *conversation) startFailure(err error) error {
	if errors.Is(err, io.EOF) {
		return err
	}
	refused, ok := errors.AsType[*sdk.RequestError](err)
	if ok && (refused.Code == authRequired || refusedLogin.MatchString(refused.Error())) {
		return c.signedOut(refused.Error())
	}
	return c.didNotStart(err)
}

// promptFailure words the error of a prompt, which is nearly always the model's provider's.
func (c *conversation) promptFailure(err error) error {
	refused, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err
	}
	said := refused.Message + " " + string(refused.Data)
	switch {
	case refused.Code == authRequired:
		return c.signedOut(said)
	case http.StatusText(refused.Code) != "": // Gemini CLI gives the HTTP status as the code
		return c.providerFailure(refused.Code, said)
	}
	return c.providerFailure(statusIn(said), said)
}

func (c *conversation) providerFailure(status int, said string) error {
	if status == http.StatusUnauthorized || refusedLogin.MatchString(said) {
		return c.signedOut(said)
	}
	return driver.ProviderError(status, said)
}

// signedOut keeps what the agent said of its login for the owner.
func (c *conversation) signedOut(said string) error {
	c.logf("The login was refused: %s", said)
	return driver.ErrSignedOut
}

// statusIn returns the HTTP status that an error's text quotes, or 0.
func statusIn(said string) int {
	match := quotedStatus.FindStringSubmatch(said)
	if match == nil {
		return 0
	}
	status, err := strconv.Atoi(match[1])
	if err != nil {
		return 0
	}
	return status
}
