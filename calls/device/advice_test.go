package device

import (
	"encoding/xml"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheAdviceNamesWhateverStartedTheDaemon(t *testing.T) {
	for _, c := range []struct{ system, env, want string }{
		{"darwin", "TERM_PROGRAM=Apple_Terminal XPC_SERVICE_NAME=0", "allow Terminal in System Settings"},
		{"darwin", "TERM_PROGRAM=iTerm.app XPC_SERVICE_NAME=application.com.googlecode.iterm2.1.2", "allow iTerm in"},
		{"darwin", "TERM_PROGRAM=tmux", "allow the terminal that started the daemon"},
		{"darwin", "XPC_SERVICE_NAME=teamroom.daemon", "allow teamroom in System Settings"},
		{"darwin", "SSH_CONNECTION=x TERM_PROGRAM=iTerm.app", "over SSH, where macOS cannot ask"},
		{"linux", "SSH_CONNECTION=x", "the machine that you logged in to"},
		{"linux", "TERM_PROGRAM=ghostty", "not muted in your system's sound settings"},
	} {
		if got := MicrophoneAdvice(c.system, strings.Fields(c.env)); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// Only a Mac compiles the list, so it is read from the source here. .ci/release looks for it in the binary.
func TestTheInfoPlistIsXMLThatAsksForTheMicrophone(t *testing.T) {
	source, err := os.ReadFile("plist_darwin.go")
	if err != nil {
		t.Fatal(err)
	}
	var content []byte
	for _, line := range regexp.MustCompile(`(?m)^\t"(.*)\\n"`).FindAllSubmatch(source, -1) {
		content = append(content, line[1]...)
	}
	var plist struct {
		Keys   []string `xml:"dict>key"`
		Values []string `xml:"dict>string"`
	}
	if err := xml.Unmarshal(content, &plist); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(plist.Keys, "NSMicrophoneUsageDescription") || len(plist.Keys) != len(plist.Values) {
		t.Errorf("the list is %+v", plist)
	}
}
