package github

import "testing"

func TestARemotesAddressNamesItsRepository(t *testing.T) {
	weather := Repo{Host: "github.com", Owner: "acme", Name: "weather.js"}
	for address, want := range map[string]Repo{
		"https://github.com/acme/weather.js":               weather,
		"https://rin:key@GitHub.com/acme/weather.js.git/":  weather,
		"git@github.com:acme/weather.js.git":               weather,
		"ssh://git@ssh.github.com:443/acme/weather.js.git": weather,
		"/srv/acme/weather.git":                            {},
		"srv/acme/weather":                                 {},
		"file:///srv/acme/weather":                         {},
	} {
		if got := (Client{}).repoAt(t.Context(), address); got != want {
			t.Errorf("%s is %+v", address, got)
		}
	}
}
