package endpoint

import "testing"

func TestOpenAIIsAskedOverTheResponsesAPI(t *testing.T) {
	for address, want := range map[string]api{
		"https://api.openai.com/v1":         responsesAPI{},
		"https://eu.api.openai.com/v1":      responsesAPI{},
		"https://api.openai.com.invalid/v1": chatAPI{},
		"http://localhost:11434/v1":         chatAPI{},
	} {
		if got := new(run).apiFor(Model{Endpoint: Endpoint{URL: address}}); got != want {
			t.Errorf("%s is asked at %s", address, got.path())
		}
	}
}
