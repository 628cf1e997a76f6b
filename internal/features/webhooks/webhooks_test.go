package webhooks_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

// post returns the status and the word with which a hook's address answers a text.
func post(t *testing.T, address, text string) string {
	t.Helper()
	answer := crew.Must(http.Post(address, "text/plain", strings.NewReader(text)))(t)
	defer answer.Body.Close()
	return fmt.Sprint(answer.StatusCode, " ", string(crew.Must(io.ReadAll(answer.Body))(t)))
}

func TestAHookPostsUntilItsAddressIsReplacedOrRevoked(t *testing.T) {
	m := harness.New(t)
	m.Run("space create builds")
	name := api.NameInput{Name: "ci"}
	first := harness.Call(m, api.HookMake, api.HookInput{NameInput: name, InSpace: api.InSpace{Space: "builds"}})
	m.Refuse("hook make ci", "is there already")
	m.Refuse("hook make claude", "is an agent's name")
	m.Expect("hook wakes ci on", "wakes an agent")
	m.Expect("hook list", "ci", "builds")

	second := harness.Call(m, api.HookRotate, name)
	got := []string{post(t, first.Local, "old"), post(t, second.Local, "it passed"), post(t, second.Local, " ")}
	m.Run("archive builds")
	got = append(got, post(t, second.Local, "late"))
	if want := []string{"403 invalid_token", "200 ok", "400 no_text", "410 channel_is_archived"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	m.Expect("read --space builds", "rin·ci", "it passed")

	m.Run("hook make other")
	m.Expect("hook revoke ci", "Revoked.")
	if got := post(t, second.Local, "gone"); got != "404 no_service" {
		t.Errorf("a revoked hook answers %s", got)
	}
	m.Refuse("hook revoke ci", "you have no hook of that name")
}
