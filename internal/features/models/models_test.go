package models_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestModelsAreEnabledNotedAndDisabled(t *testing.T) {
	m := harness.New(t)
	m.AddEndpoint()
	m.Expect("model add local/large --good-at 'long work' --price 1.25,10 --default", "Enabled local/large.")
	m.Expect("model add local/large --reasoning low,high --context 100", "too small to work with tools")
	first := harness.List(m, api.Models, api.None{})[0]
	hasNotes := first.GoodAt == "long work" && len(first.Reasoning) == 2 && slices.Equal(first.Price, []float64{1.25, 10})
	if first.Name != "local/large" || !hasNotes {
		t.Errorf("the default is %+v", first)
	}
	m.Refuse("model add local/large --price NaN,1", "two numbers")
	m.Refuse("model add large", "a slash")
	m.Refuse("model add far/large", `there is no endpoint "far"`)

	m.Expect("model remove large", "Disabled.")
	m.Expect("models", "local/small", "default")
	m.Refuse("model remove large", `there is no model "large"`)
}

func TestEndpointsAreAddedCheckedAndRemoved(t *testing.T) {
	m := harness.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"id":"small"},{"id":"large"}]}`)
	}))
	defer server.Close()
	address := server.URL + "/v1"
	m.Expect("endpoint add local "+address+" --model small", "If it needs a key")
	m.Expect("endpoint add keyed "+address+" --key-variable MADE_UP", "does not have that variable yet", "endpoint offers keyed")
	m.Refuse("endpoint add bad nowhere", "must begin with http://")
	m.Expect("endpoint offers local", "local/large")
	m.Refuse("endpoint offers keyed", "no variable MADE_UP")
	m.Refuse("endpoint offers far", "there is no endpoint")

	var findings []api.Finding
	check, _ := m.Teams.Current().Registry().Checks.Get("endpoints")
	check(t.Context(), func(finding api.Finding) { findings = append(findings, finding) })
	answers := api.Finding{Level: api.Fine, Check: "the endpoint local", Text: "it answers"}
	if len(findings) != 2 || findings[0].Level != api.Fault || findings[1] != answers {
		t.Errorf("the findings are %+v", findings)
	}

	m.Expect("endpoint remove local", "Removed.")
	m.Refuse("endpoint remove local", "there is no endpoint")
	if left := harness.List(m, api.Models, api.None{}); len(left) != 0 {
		t.Errorf("the models left are %+v", left)
	}
}

func TestAKeyStaysInTheKeychainWhileAnEndpointHasItsAddress(t *testing.T) {
	keyring.MockInit()
	m := harness.New(t)
	address := m.AddEndpoint().URL + "/v1"
	m.Run("endpoint add twin " + address)
	m.Client.Secret = "two words"
	_, err := api.EndpointKey.List(t.Context(), m.Client, api.NameInput{Name: "local"})
	if err == nil || !strings.Contains(err.Error(), "that is not an API key") {
		t.Errorf("two words as a key ended with %v", err)
	}
	m.Client.Secret = " made-up\n"
	harness.List(m, api.EndpointKey, api.NameInput{Name: "local"})
	harness.List(m, api.EndpointKey, api.NameInput{Name: "twin"})

	m.Run("endpoint remove local")
	if key, err := keyring.Get("teamroom", address); key != "made-up" {
		t.Errorf("the keychain has %q: %v", key, err)
	}
	m.Run("endpoint remove twin")
	if _, err := keyring.Get("teamroom", address); err == nil {
		t.Error("the key outlived its last endpoint")
	}
}

func TestServersAreAddedSwitchedAndRemoved(t *testing.T) {
	m := harness.New(t)
	m.Expect("mcp-server add --env FOLDER notes -- bin/notes-mcp quiet", "Added.")
	m.Run("mcp-server add web http://127.0.0.1:9/mcp")
	m.Run("mcp-server off notes")
	want := []api.Server{{Name: "notes", Runs: m.Home + "/bin/notes-mcp quiet"}, {Name: "web", On: true, Runs: "http://127.0.0.1:9/mcp"}}
	if got := harness.List(m, api.Servers, api.None{}); !slices.Equal(got, want) {
		t.Errorf("the servers are %+v", got)
	}
	if file := m.Read(".teamroom/self/mcp.yaml"); !strings.Contains(file, "${FOLDER}") {
		t.Errorf("mcp.yaml has\n%s", file)
	}

	m.Run("mcp-server on notes")
	m.Run("mcp-server remove web")
	if got := harness.List(m, api.Servers, api.None{}); len(got) != 1 || !got[0].On {
		t.Errorf("the servers are %+v", got)
	}
	for _, verb := range []string{"on", "off", "remove"} {
		m.Refuse("mcp-server "+verb+" web", `there is no MCP server "web"`)
	}
	m.Refuse("mcp-server add teamroom other", "teamroom's own")
}

func TestServersAreImportedOnce(t *testing.T) {
	m := harness.New(t)
	m.Refuse("mcp-server import gemini", "give claude or codex")
	m.Refuse("mcp-server import claude", "name no MCP server")
	m.Write(".claude.json", `{"mcpServers":{"notes":{"command":"notes-mcp"}}}`)
	m.Expect("mcp-server import claude", "as in claude's settings")
	m.Expect("mcp-server import claude", "You have notes already.")
}
