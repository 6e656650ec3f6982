package live

import (
	"syscall"

	"github.com/mqesim/mqesim/faults"
)

// Windows has no signal but the kill, so Possible refuses the faults that need the others.
var signalledFaults []faults.Kind

const stopSignal, pauseSignal, resumeSignal = syscall.Signal(0), syscall.Signal(0), syscall.Signal(0)

func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
