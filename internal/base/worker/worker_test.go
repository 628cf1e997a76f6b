package worker

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAJobRunsAgainAfterAFailureOrAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged bytes.Buffer
		runs := 0
		Retry(t.Context(), slog.New(slog.NewTextHandler(&logged, nil)), "the index", func(context.Context) error {
			runs++
			switch runs {
			case 1:
				return errors.New("the disk is full")
			case 2:
				panic("a mistake")
			}
			return nil
		})
		if runs != 3 {
			t.Errorf("it ran %d times", runs)
		}
		for _, want := range []string{"the index", "the disk is full", "a mistake", "worker_test.go"} {
			if !strings.Contains(logged.String(), want) {
				t.Errorf("the log lacks %q: %s", want, &logged)
			}
		}
	})
}

func TestStopWaitsForJobsAndLogsNothing(t *testing.T) {
	var logged bytes.Buffer
	group := NewGroup(t.Context(), slog.New(slog.NewTextHandler(&logged, nil)))
	ended := false
	group.Supervise("a job", func(ctx context.Context) error {
		<-ctx.Done()
		ended = true
		return ctx.Err()
	})
	group.Stop()
	if !ended || logged.Len() > 0 {
		t.Errorf("ended: %t, logged: %s", ended, &logged)
	}
}
