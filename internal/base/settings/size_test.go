package settings_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
)

func TestASizeIsReadAsPeopleTypeIt(t *testing.T) {
	s, _ := load(t)
	for _, c := range []struct {
		typed, shown string
		bytes        int64
	}{
		{"500MB", "500 MB", 500e6}, {"2 GB", "2 GB", 2e9}, {"2g", "2 GB", 2e9}, {"1.5gb", "1.5 GB", 15e8}, {".5T", "500 GB", 5e11},
		{"1 GiB", "1.07 GB", 1 << 30}, {"64k", "64 KB", 64e3}, {"0", "0", 0}, {"0 MB", "0", 0}, {"Off", "0", 0},
	} {
		if err := s.Set("file_budget", c.typed); err != nil {
			t.Fatal(err)
		}
		config := s.Config()
		if shown := crew.Must(config.Setting("file_budget"))(t).Value; shown != c.shown || config.FileBudget != c.bytes {
			t.Errorf("%s is %d bytes, shown as %s", c.typed, config.FileBudget, shown)
		}
	}
	for typed, want := range map[string]string{
		"500": "such as 500MB", "-1GB": "not a size", "lots": "not a size", "1,5GB": "not a size", "1e3MB": "not a size", "": "not a size",
		"1KB": "from 10 KB to 100 TB", "0.0001k": "from 10 KB", strings.Repeat("9", 400) + "GB": "to 100 TB",
	} {
		if err := s.Set("file_budget", typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", typed, err)
		}
	}
}
