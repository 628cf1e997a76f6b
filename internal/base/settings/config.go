package settings

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"teamroom/internal/base/hours"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// Config is config.yaml.
type Config struct {
	Theme, Glyphs    string
	Mouse            bool
	Notifications    string
	Keywords         []string
	QuietHours       hours.Week
	AwayAfter        time.Duration
	Previews         bool
	Downloads        string
	FileBudget       int64
	Ntfy             string
	NtfyWords        bool
	Workspace        string
	KlipyKey         string
	Agents, LentKeys []string
	Land, AgentsSee  string
	Push             bool
	TurnsAtOnce      int

	LentModels, MoreModels []string

	Microphone, Speaker, Transcriber, Voice string
	Vocabulary                              []string
	WriteWords, RaiseHands, ReadAgents      bool
}

func defaults() Config {
	return Config{
		Theme: "terminal", Glyphs: "auto", Mouse: true, Notifications: "auto", AwayAfter: 10 * time.Minute, Previews: true, Downloads: "~/Downloads", Workspace: "~/teamroom",
		Agents: []string{"claude", "codex"}, Land: "ask", AgentsSee: "folder", WriteWords: true, RaiseHands: true, ReadAgents: true,
		TurnsAtOnce: DefaultTurnsAtOnce, FileBudget: gigabyte,
	}
}

// Setting is one entry of config.yaml.
type Setting struct {
	Name, Help string
	Choices    []string
	// Value is as it is shown. For a Secret that is only whether it is set.
	Value  string
	Secret bool
	set    func([]string) error
}

// QuietHours is the name of that setting.
const QuietHours = "quiet_hours"

// The default and the highest value of turns_at_once.
const (
	DefaultTurnsAtOnce = 3
	maxTurnsAtOnce     = 16
)

// Themes names the built-in themes.
var Themes = []string{"terminal", "night", "paper", "forest", "mono"}

var (
	knownAgents = []string{"claude", "codex", "opencode", "gemini"}
	otherAgent  = lazyregexp.New(`^[a-z][a-z0-9-]{0,23}=\S`)
)

// Settings lists every setting with its value.
func (c *Config) Settings() []Setting {
	return []Setting{
		choice("theme", "The colours; terminal is your terminal's own", &c.Theme, Themes...),
		choice("glyphs", "Choose ascii if borders look broken; auto goes by the locale and TERM", &c.Glyphs, "auto", "unicode", "ascii"),
		toggle("mouse", "Click and scroll in the room; hold Shift and drag to select text", &c.Mouse),
		choice("notifications", "Where notifications appear; auto is the desktop, and the terminal where that may not show them",
			&c.Notifications, "auto", "desktop", "terminal", "off"),
		address("ntfy", "An ntfy topic's address, for alerts on your phone while you are away", &c.Ntfy),
		toggle("ntfy_words", "Phone alerts include the sender and the text, which the ntfy server then sees", &c.NtfyWords),
		list("keywords", "Words that count as a mention of you", &c.Keywords),
		weekly(QuietHours, "When notifications are held and you show as busy, such as mon-fri 18:00-09:00, sat, sun", &c.QuietHours),
		length("away_after", "How long you are idle before you show as away", &c.AwayAfter),
		toggle("previews", "This machine fetches links' titles, and GIFs", &c.Previews),
		agents(&c.Agents),
		count("turns_at_once", "How many requests your agents work on at once; the rest wait", &c.TurnsAtOnce, maxTurnsAtOnce),
		lentKeys(&c.LentKeys),
		lentModels(&c.LentModels),
		moreModels(&c.MoreModels),
		choice("agents_see", "Which spaces your agents can read: only their folder's, or all of yours", &c.AgentsSee, "folder", "spaces"),
		choice("land", "With auto, a goal that this machine runs lands as soon as it is ready", &c.Land, "ask", "auto"),
		toggle("push", "Also push a goal's branch to the project's remote", &c.Push),
		free("microphone", "The microphone's name, or part of it; default is the system's", &c.Microphone, false),
		free("speaker", "The speaker's name, or part of it; default is the system's", &c.Speaker, false),
		toggle("write_my_words", "What you say in a call goes into its transcript", &c.WriteWords),
		free("transcriber", "A command that prints the words of the WAV file {file}; unset, it is whisper.cpp", &c.Transcriber, false),
		list("vocabulary", "Words for the transcriber to expect, which it is given as {vocabulary}", &c.Vocabulary),
		free("voice", "A command that speaks its input into the WAV file {file}, in voice number {voice}", &c.Voice, false),
		toggle("read_agents", "Agents' messages are spoken to you in a call", &c.ReadAgents),
		toggle("raise_hands", "Your agent can ask to speak in a call", &c.RaiseHands),
		free("downloads", "Where files that you save go", &c.Downloads, false),
		size("file_budget", "Disk for each team's files of up to 10 MB, which are fetched before you open them; 0 turns that off", &c.FileBudget),
		free("workspace", "Where the coordinator makes a repository for a new space", &c.Workspace, false),
		free("klipy_key", "Your key for /gif, from partner.klipy.com; $KLIPY_API_KEY also works", &c.KlipyKey, true),
	}
}

func settingName(typed string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
}

// Runs reports whether a setting names a program to run.
func Runs(name string) bool {
	return slices.Contains([]string{"agents", "transcriber", "voice"}, settingName(name))
}

// Setting finds a setting by name.
func (c *Config) Setting(name string) (Setting, error) {
	var names []string
	for _, s := range c.Settings() {
		if names = append(names, s.Name); s.Name == settingName(name) {
			return s, nil
		}
	}
	return Setting{}, fmt.Errorf("there is no setting %.40q%s", name, text.Suggest(name, names, "`teamroom config` lists them"))
}

// set takes an entry. One with no value leaves the default.
func (c *Config) set(e entry) error {
	s, err := c.Setting(e.name)
	if err != nil || e.values == nil {
		return err
	}
	if err := s.set(e.values); err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

func single(set func(string) error) func([]string) error {
	return func(values []string) error {
		if len(values) != 1 {
			return errors.New("give one value, not a list")
		}
		return set(values[0])
	}
}

func choice(name, help string, value *string, choices ...string) Setting {
	return Setting{Name: name, Help: help, Choices: choices, Value: *value, set: single(func(typed string) error {
		if *value = strings.ToLower(typed); *value == "false" {
			*value = "off"
		}
		if !slices.Contains(choices, *value) {
			return fmt.Errorf("%.40q is not one of %s", typed, strings.Join(choices, ", "))
		}
		return nil
	})}
}

func toggle(name, help string, value *bool) Setting {
	shown := map[bool]string{true: "on", false: "off"}[*value]
	return Setting{Name: name, Help: help, Choices: []string{"on", "off"}, Value: shown, set: single(func(typed string) error {
		i := slices.Index([]string{"on", "off", "true", "false", "yes", "no", "y", "n", "1", "0"}, strings.ToLower(typed))
		if *value = i%2 == 0; i < 0 {
			return fmt.Errorf("%.40q is neither on nor off", typed)
		}
		return nil
	})}
}

func list(name, help string, value *[]string) Setting {
	return Setting{Name: name, Help: help, Value: strings.Join(*value, ", "), set: func(values []string) error {
		*value = nil
		for item := range strings.SplitSeq(strings.Join(values, ","), ",") {
			if item = strings.TrimSpace(item); item != "" {
				*value = append(*value, item)
			}
		}
		return nil
	}}
}

func agents(value *[]string) Setting {
	s := list("agents", "Which of your signed-in agents the team is offered; NAME=COMMAND is any that speaks ACP", value)
	take := s.set
	s.set = func(values []string) error {
		_ = take(values) // any text is a list
		for i, entry := range *value {
			name, command, other := strings.Cut(entry, "=")
			if (*value)[i] = strings.ToLower(strings.TrimSpace(name)); other {
				(*value)[i] += "=" + strings.TrimSpace(command)
			}
			if entry := (*value)[i]; entry != "none" && !slices.Contains(knownAgents, entry) && !otherAgent.MatchString(entry) {
				return fmt.Errorf("%.40q is not one of %s, none, or NAME=COMMAND", entry, strings.Join(knownAgents, ", "))
			}
		}
		return nil
	}
	return s
}

var lentKey = lazyregexp.New(`^(claude|codex|opencode|gemini)=\$?[A-Z_][A-Z0-9_]*$`)

func lentKeys(value *[]string) Setting {
	s := list("lent_keys", "API keys that pay for teammates' requests, each as AGENT=VARIABLE of the daemon's environment", value)
	take := s.set
	s.set = func(values []string) error {
		if err := take(values); err != nil {
			return err
		}
		if slices.ContainsFunc(*value, func(entry string) bool { return !lentKey.MatchString(entry) }) {
			return errors.New("write AGENT=VARIABLE for claude, codex, opencode or gemini, with the name of a variable and not the key itself")
		}
		return nil
	}
	return s
}

// LentKeyVariables returns the name of the variable with the key for other people's turns, by agent.
func (c Config) LentKeyVariables() map[string]string {
	variables := map[string]string{}
	for _, entry := range c.LentKeys {
		agent, variable, _ := strings.Cut(entry, "=")
		variables[agent] = strings.TrimPrefix(variable, "$")
	}
	return variables
}

func length(name, help string, value *time.Duration) Setting {
	return Setting{Name: name, Help: help, Value: room.Duration(*value), set: single(func(typed string) (err error) {
		*value, err = room.ParseDuration(typed)
		return err
	})}
}

// count is a setting that takes a whole number from 1 to most.
func count(name, help string, value *int, most int) Setting {
	return Setting{Name: name, Help: help, Value: strconv.Itoa(*value), set: single(func(typed string) error {
		number, err := strconv.Atoi(typed)
		if err != nil || number < 1 || number > most {
			return fmt.Errorf("%.40q is not a whole number from 1 to %d", typed, most)
		}
		*value = number
		return nil
	})}
}

func weekly(name, help string, value *hours.Week) Setting {
	return Setting{Name: name, Help: help, Value: value.String(), set: func(values []string) (err error) {
		*value, err = hours.ParseWeek(strings.Join(values, ","))
		return err
	}}
}

func free(name, help string, value *string, secret bool) Setting {
	shown := *value
	if secret && shown != "" {
		shown = "(set)"
	}
	return Setting{Name: name, Help: help, Value: shown, Secret: secret, set: single(func(typed string) error {
		*value = typed
		return nil
	})}
}

func address(name, help string, value *string) Setting {
	s := free(name, help, value, true)
	s.set = single(func(typed string) error {
		if *value = typed; strings.EqualFold(typed, "off") {
			*value = ""
		} else if u, err := url.Parse(typed); err != nil || !strings.HasPrefix(u.Scheme, "http") || u.Host == "" || len(u.Path) < 2 {
			return errors.New("give a topic's whole address, such as https://ntfy.sh/TOPIC, or off")
		}
		return nil
	})
	return s
}
