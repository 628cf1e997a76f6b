package settings

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

const (
	kilobyte = 1000
	megabyte = 1000 * kilobyte
	gigabyte = 1000 * megabyte
	terabyte = 1000 * gigabyte

	minSize, maxSize = 10 * kilobyte, 100 * terabyte
)

var (
	noSize    = lazyregexp.New(`^(0+b?|off|false|no|none)$`)
	typedSize = lazyregexp.New(`^(\d+|\d*\.\d+) *([kmgt])(i?)b?$`)
)

// size is a setting that takes an amount of disk.
func size(name, help string, value *int64) Setting {
	return Setting{Name: name, Help: help, Value: formatSize(*value), set: single(func(typed string) (err error) {
		*value, err = ParseSize(typed)
		return err
	})}
}

// ParseSize reads such as 500MB, 2 GB, 2g or 1.5 GiB. Only zero needs no unit, as 500 could be meant in any.
func ParseSize(typed string) (int64, error) {
	lower := strings.ToLower(strings.TrimSpace(typed))
	if noSize.MatchString(lower) {
		return 0, nil
	}
	parts := typedSize.FindStringSubmatch(lower)
	if parts == nil {
		return 0, fmt.Errorf("%.40q is not a size; write one such as 500MB or 2GB, or 0 for none", typed)
	}
	base := 1000.0
	if parts[3] == "i" {
		base = 1024
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	bytes := math.Round(number * math.Pow(base, float64(strings.Index("kmgt", parts[2])+1)))
	if err != nil || number != 0 && bytes < minSize || bytes > maxSize {
		return 0, fmt.Errorf("%.40q is not from %s to %s, or 0 for none", typed, formatSize(minSize), formatSize(maxSize))
	}
	return int64(bytes), nil
}

// formatSize writes a size as ParseSize reads it, to a hundredth of its unit.
func formatSize(bytes int64) string {
	units := []struct {
		name  string
		bytes int64
	}{{"TB", terabyte}, {"GB", gigabyte}, {"MB", megabyte}, {"KB", kilobyte}}
	for _, unit := range units {
		if bytes >= unit.bytes {
			return fmt.Sprint(math.Round(float64(bytes)/float64(unit.bytes)*100)/100, " ", unit.name)
		}
	}
	return "0"
}
