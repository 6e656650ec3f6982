//go:build unix

package live

import (
	"syscall"

	"github.com/mqesim/mqesim/faults"
)

var signalledFaults = []faults.Kind{faults.Stop, faults.Pause}

const stopSignal, pauseSignal, resumeSignal = syscall.SIGTERM, syscall.SIGSTOP, syscall.SIGCONT

// apart keeps the terminal's interrupt for the run, which ends its processes itself.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
