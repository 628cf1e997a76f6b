package proc_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"teamroom/internal/base/proc"
)

func TestAProgramRunsAtOnceWhileOthersStart(t *testing.T) {
	folder := t.TempDir()
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for round := range 40 {
				path := filepath.Join(folder, fmt.Sprint(writer, "-", round))
				if err := proc.WriteProgram(path, []byte("#!/bin/sh\n")); err != nil {
					t.Error(err)
				}
				if err := exec.CommandContext(t.Context(), path).Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
}
