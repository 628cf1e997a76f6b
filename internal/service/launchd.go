package service

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/git"
)

// CrashFile is the file in teamroom's folder that has the standard error of a daemon that a client or launchd started.
const CrashFile = "crash.log"

// runAtLoad is a line that every version has written.
const runAtLoad = "\t<key>RunAtLoad</key>"

// agent returns the property list of a launchd agent.
func (s Service) agent(program string) string {
	var variables string
	for _, v := range s.Env.Only(passed...) {
		name, value, _ := strings.Cut(v, "=")
		variables += "\n\t\t" + plistEntry(name, value)
	}
	return s.completeAgent(fmt.Sprintf(`%s<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>daemon</string><string>run</string></array>
	<key>EnvironmentVariables</key><dict>%s
		<key>GOTRACEBACK</key><string>crash</string>
	</dict>
%s<true/>
	<key>KeepAlive</key><dict><key>Crashed</key><true/></dict>
</dict>
</plist>
`, xml.Header, label, escapeXML(program), variables, runAtLoad))
}

// completeAgent adds to an agent's property list those of two keys that it lacks, as v0.1.0's does.
// With any ProcessType but Interactive, launchd limits the processor and disk of the daemon and of all that it starts.
func (s Service) completeAgent(plist string) string {
	for _, entry := range [][2]string{{"ProcessType", "Interactive"}, {"StandardErrorPath", filepath.Join(s.Home, CrashFile)}} {
		key, value := entry[0], entry[1]
		if !strings.Contains(plist, "<key>"+key+"</key>") {
			plist = strings.Replace(plist, runAtLoad, "\t"+plistEntry(key, value)+"\n"+runAtLoad, 1)
		}
	}
	return plist
}

// UpdateAgent brings an installed launchd agent for this folder's daemon up to date, and keeps whatever its owner has
// changed in it. launchd reads it at the next login.
func (s Service) UpdateAgent() error {
	if s.System != "darwin" {
		return nil
	}
	raw, err := os.ReadFile(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	installed := string(raw)
	updated := s.completeAgent(installed)
	if updated == installed || !s.isOwnAgent(installed) {
		return nil
	}
	return renameio.WriteFile(git.Real(s.Path()), []byte(updated), 0o644, renameio.WithExistingPermissions())
}

// isOwnAgent reports whether an agent's property list starts the daemon of this folder, and not of another.
func (s Service) isOwnAgent(plist string) bool {
	if strings.Contains(plist, "<key>TEAMROOM_HOME</key>") {
		return strings.Contains(plist, plistEntry("TEAMROOM_HOME", s.Home))
	}
	return git.Real(s.Home) == git.Real(filepath.Join(s.Env.Get("HOME"), ".teamroom"))
}

func plistEntry(key, value string) string {
	return "<key>" + key + "</key><string>" + escapeXML(value) + "</string>"
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder takes everything
	return escaped.String()
}
