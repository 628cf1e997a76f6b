package store

import "context"

// OverwriteFreePages is a scrub without its two commits.
func (s *Store) OverwriteFreePages(ctx context.Context) error { return s.overwriteFreePages(ctx) }
