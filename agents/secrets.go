package agents

import (
	"sync"

	"teamroom/internal/base/text"
)

// masker knows a turn's secrets. All that the turn says and shows goes through it before it is cut or sent.
type masker struct {
	log *turnLog

	mu      sync.Mutex
	secrets text.Secrets
}

func (m *masker) known() text.Secrets {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.secrets
}

// reset gives the turn its workspace's secrets, before its agent starts.
func (m *masker) reset(secrets text.Secrets) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secrets = secrets
}

// learn has the secrets in a text masked wherever they come again.
func (m *masker) learn(seen string) {
	found := text.Distinctive(seen)
	if len(found) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secrets = m.secrets.With(found...)
}

// mask returns words that are fit for the room. The owner's log gets any that were not.
func (m *masker) mask(words string) string {
	masked := m.known().Mask(words)
	if masked != words {
		m.log.printf("Masked for the room: %s", words)
	}
	return masked
}
