package sim

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/sim/network"
)

// Tap is shown the packets, and what is hidden in those that are sealed or packed.
type Tap interface {
	network.Tap
	channel.Onlooker
}

// SetTap changes nothing in the run.
func (w *World) SetTap(tap Tap) {
	w.Network.SetTap(tap)
	w.memory.Show(tap)
}
