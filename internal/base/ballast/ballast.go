// Package ballast keeps the garbage collector from running while the program starts.
//
// Packages allocate about 10 MB as they are initialised. Go collects at each 4 MB or so, which took a seventh of
// a short command's time. The block here is never written, so it takes no memory, but the collector counts it and
// waits for twice its size.
//
// Go initialises a package only after its imports. This one has only the runtime, so that it comes before the libraries.
// That also rules out runtime/debug's SetGCPercent.
package ballast

import "runtime"

var block []byte

func init() { block = make([]byte, 16<<20) }

// Release lets the next collection free the block. From then on the collector keeps its usual pace.
func Release() {
	runtime.KeepAlive(block)
	block = nil
}
