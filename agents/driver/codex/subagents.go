package codex

// subagents is the threads that the agent has started.
type subagents struct {
	// working says for the thread of each whether it is at work.
	working map[string]bool
	// reports is the answers of those that outlived the agent's own turn.
	reports []string
}

// add counts new subagents as at work, since the first notification of one can come after the turn's last.
func (s *subagents) add(threads []string) {
	for _, thread := range threads {
		if _, known := s.working[thread]; !known {
			s.working[thread] = true
		}
	}
}

func (s *subagents) atWork() bool {
	for _, isWorking := range s.working {
		if isWorking {
			return true
		}
	}
	return false
}

func (s *subagents) takeReports() []string {
	reports := s.reports
	s.reports = nil
	return reports
}
