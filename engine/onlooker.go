package engine

import "github.com/mqesim/mqesim/engine/channel"

// Show has all that the pool's queue managers seal or pack shown to an onlooker.
func (p *Pool) Show(onlooker channel.Onlooker) { p.buffers.Onlooker = onlooker }
