package tailnet

import "fmt"

// Throttle has the host send at most so many kilobits a second. Up to five seconds' worth waits, as in a home router.
func (h *Host) Throttle(kilobits int) {
	h.shell(h.t, fmt.Sprintf("tc qdisc replace dev eth0 root tbf rate %dkbit burst 3000 latency 5s", kilobits))
}
