package settings

// Group is some settings that are listed under one heading.
type Group struct {
	Title   string
	Entries []Labelled
}

// Labelled is a setting's name in config.yaml, and what a list calls it.
type Labelled struct {
	Name, Label string
}

// Groups has every setting once, in the order in which people are shown them.
func Groups() []Group {
	return []Group{
		{"Appearance", []Labelled{
			{"theme", "Theme"},
			{"glyphs", "Borders and symbols"},
			{"mouse", "Use the mouse"},
			{"previews", "Show link previews"},
		}},
		{"Notifications", []Labelled{
			{"notifications", "Where to show notifications"},
			{"keywords", "Keywords"},
			{QuietHours, "Quiet hours"},
			{"away_after", "Show as away after"},
			{"ntfy", "Phone alerts (ntfy address)"},
			{"ntfy_words", "Show message text in phone alerts"},
		}},
		{"Your agents", []Labelled{
			{"agents", "Agents to offer the team"},
			{"turns_at_once", "Agents working at once"},
			{"agents_see", "What your agents can read"},
			{"more_models", "Extra models"},
			{"lent_models", "Models teammates can choose"},
			{"lent_keys", "API keys for teammates' requests"},
		}},
		{"Goals", []Labelled{
			{"land", "Land finished goals"},
			{"push", "Push goal branches to origin"},
		}},
		{"Calls", []Labelled{
			{"microphone", "Microphone"},
			{"speaker", "Speaker"},
			{"write_my_words", "Transcribe what I say"},
			{"read_agents", "Read agents' messages aloud"},
			{"raise_hands", "Let my agent raise its hand"},
			{"vocabulary", "Words to recognise"},
			{"transcriber", "Speech-to-text command"},
			{"voice", "Text-to-speech command"},
		}},
		{"Files and GIFs", []Labelled{
			{"downloads", "Downloads folder"},
			{"file_budget", "Disk for teammates' small files"},
			{"workspace", "Folder for new projects"},
			{"klipy_key", "KLIPY key for GIFs"},
		}},
	}
}
