package store

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strings"
)

// recoverPanic turns a panic in a transaction into an error, and logs its stack.
// Defer it with the result of debug.SetPanicOnFault(true), which it undoes.
func recoverPanic(log *slog.Logger, err *error, panickedOnFault bool) {
	debug.SetPanicOnFault(panickedOnFault)
	value := recover()
	if value == nil {
		return
	}
	log.Error("a transaction panicked", "panic", value, "stack", string(debug.Stack()))
	// A fault with an address is a read of the mapped file that failed.
	_, faulted := value.(interface{ Addr() uintptr })
	if faulted || strings.HasPrefix(panickingFunction(), "go.etcd.io/bbolt") {
		*err = fmt.Errorf("%w (%v)", ErrDamaged, value)
		return
	}
	*err = fmt.Errorf("%w (%v); please report it, with the stack from daemon.log", ErrBug, value)
}

// panickingFunction names the function whose panic recoverPanic is handling.
func panickingFunction() string {
	const skip = 3 // Callers, this function and recoverPanic
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skip, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return frame.Function
		}
	}
}
