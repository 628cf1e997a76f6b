package api

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
)

// PackArrivals returns a word that names some messages by their places in this machine's order of arrival.
// It takes a byte or two for each, as a pane's row may have thousands.
func PackArrivals[N ~uint64](numbers []N) string {
	var steps []byte
	var last N
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		steps = binary.AppendUvarint(steps, uint64(n-last))
		last = n
	}
	return base64.RawStdEncoding.EncodeToString(steps)
}

var errArrivals = errors.New("that is not a list of arrivals")

// UnpackArrivals returns the numbers that were packed, in order.
func UnpackArrivals(packed string) (numbers []uint64, err error) {
	steps, err := base64.RawStdEncoding.DecodeString(packed)
	if err != nil {
		return nil, errArrivals
	}
	var last uint64
	for len(steps) > 0 {
		step, size := binary.Uvarint(steps)
		if size <= 0 {
			return nil, errArrivals
		}
		last += step
		numbers = append(numbers, last)
		steps = steps[size:]
	}
	return numbers, nil
}
