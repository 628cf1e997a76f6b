package replay

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A recording has a line for each line of JSON that passed: ">" and what the
// driver sent, or "<" and what the CLI did. A line "start" begins each run of the CLI.
const (
	fromDriver, fromCLI, start = "> ", "< ", "start"
	// rootMark stands for the test's temporary folder.
	rootMark = "/lab"
	// workdirMark stands for the folder that the CLI runs in, which a driver may name anew in each test.
	workdirMark = "/lab-workdir"

	playArgument, recordArgument = "play-recording", "make-recording"
	// These files are in the test's folder: why a replay failed, and a byte for each run so far.
	mismatchFile, runsFile = "mismatch", "runs"
	maxLine                = 64 << 20
)

// catalogue is Claude Code's long first answer in a turn. Its groups are the parts that the driver reads there.
var catalogue = regexp.MustCompile(`("hooks","response":\{)"commands":.*("models":\[.*\]),"account":.*("current_permission_mode":"\w+").*`)

// standIn is the program that a driver starts.
func standIn(mode, recording, root, pinned string, args []string) error {
	if mode == recordArgument {
		return recordRun(recording, root, pinned, args)
	}
	lines, err := nextRun(recording, root)
	if err != nil {
		return err
	}
	return play(lines)
}

func scan(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	return lines
}

// recordRun runs the real CLI, and adds all that passes to the recording.
func recordRun(recording, root, pinned string, args []string) error {
	file, err := os.OpenFile(recording, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := exec.Command(pinned, args...)
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	workdir, err := os.Getwd()
	if err != nil {
		return err
	}
	// No path of this machine's stays in a recording, nor the form of one that Claude Code names folders by.
	neutral := strings.NewReplacer(workdir+"/", workdirMark+"/", root, rootMark, strings.ReplaceAll(root, "/", "-"), "-lab", filepath.Dir(pinned), "/tools")
	var writing sync.Mutex
	relay := func(direction string, from io.Reader, to io.WriteCloser) {
		defer to.Close()
		for lines := scan(from); lines.Scan(); {
			writing.Lock()
			fmt.Fprintln(file, direction+neutral.Replace(catalogue.ReplaceAllString(lines.Text(), `$1$2,$3}}}`)))
			writing.Unlock()
			fmt.Fprintln(to, lines.Text())
		}
	}
	fmt.Fprintln(file, start)
	go relay(fromDriver, os.Stdin, stdin)
	relay(fromCLI, stdout, os.Stdout)
	_ = cmd.Wait() // a CLI that fails is a part of what is recorded
	return nil
}

// nextRun returns the lines of the first run that this test has not yet played.
func nextRun(recording, root string) ([]string, error) {
	content, err := os.ReadFile(recording)
	if err != nil {
		return nil, err
	}
	counter := filepath.Join(root, runsFile)
	played, _ := os.ReadFile(counter) // there is none before the first run
	runs := strings.Split("\n"+string(content), "\n"+start+"\n")[1:]
	if len(played) >= len(runs) {
		return nil, fmt.Errorf("the CLI was started more than the %d times that are recorded", len(runs))
	}
	workdir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	run := strings.NewReplacer(workdirMark+"/", workdir+"/", rootMark+"/", root+"/").Replace(runs[len(played)])
	return strings.Split(strings.TrimSpace(run), "\n"), os.WriteFile(counter, append(played, '.'), 0o600)
}

// message is what a replay compares of a line from the driver: what sort of
// request it is, or all of an answer to the CLI's request. Its UUID may differ.
type message struct {
	Type, Method            string
	Request                 struct{ Subtype string }
	Result, Error, Response json.RawMessage
	UUID                    json.RawMessage
}

func (m message) gist() string {
	return fmt.Sprintf("%s%s %s %s%s%s", m.Type, m.Method, m.Request.Subtype, m.Result, m.Error, m.Response)
}

// play writes the CLI's lines, and waits for each of the driver's in its place.
// The driver may send lines in another order than it did, as it answers from several goroutines.
func play(lines []string) error {
	recorded := map[string]message{}
	expected := map[string]bool{}
	for _, line := range lines {
		if text, ok := strings.CutPrefix(line, fromDriver); ok {
			var m message
			if err := json.Unmarshal([]byte(text), &m); err != nil {
				return err
			}
			recorded[line], expected[m.gist()] = m, true
		}
	}
	input := scan(os.Stdin)
	var early []message
	var renamed []string
	for _, line := range lines {
		want, driverSent := recorded[line]
		if !driverSent {
			fmt.Println(strings.NewReplacer(renamed...).Replace(strings.TrimPrefix(line, fromCLI)))
			continue
		}
		matches := func(m message) bool { return m.gist() == want.gist() }
		for !slices.ContainsFunc(early, matches) {
			var got message
			if !input.Scan() || json.Unmarshal(input.Bytes(), &got) != nil {
				return fmt.Errorf("the driver never sent %q", want.gist())
			}
			if !expected[got.gist()] {
				return fmt.Errorf("the driver sent %q where the recording has %q", got.gist(), want.gist())
			}
			early = append(early, got)
		}
		at := slices.IndexFunc(early, matches)
		if want.UUID != nil {
			renamed = append(renamed, string(want.UUID), string(early[at].UUID))
		}
		early = slices.Delete(early, at, at+1)
	}
	return nil
}
