package ledger

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"

	"github.com/mqesim/mqesim/scenarios/result"
)

// times is how long some messages took. It keeps them in blocks, so that growing never copies them.
// The zero times is empty.
type times struct {
	blocks [][]time.Duration
	// packed are the blocks of a long run, each sorted and written as the steps between its times.
	packed       [][]byte
	packing      []byte // scratch
	count        int64
	least, most  time.Duration
	sumHigh, sum uint64
}

const (
	firstBlock, largestBlock = 16, 1 << 13
	// plainBlocks is how many are kept as they are.
	plainBlocks = 40
)

func (t *times) add(d time.Duration) {
	last := len(t.blocks) - 1
	switch {
	case last >= 0 && len(t.blocks[last]) < cap(t.blocks[last]):
	case last == plainBlocks:
		t.pack(t.blocks[last])
		t.blocks[last] = t.blocks[last][:0]
	default:
		t.blocks, last = append(t.blocks, make([]time.Duration, 0, min(firstBlock+t.count, largestBlock))), last+1
	}
	if t.blocks[last] = append(t.blocks[last], d); t.count == 0 {
		t.least, t.most = d, d
	}
	var carry uint64
	t.sum, carry = bits.Add64(t.sum, uint64(max(d, 0)), 0)
	t.count, t.least, t.most, t.sumHigh = t.count+1, min(t.least, d), max(t.most, d), t.sumHigh+carry
}

func (t *times) pack(block []time.Duration) {
	slices.Sort(block)
	t.packing = t.packing[:0]
	var last time.Duration
	for _, d := range block {
		t.packing, last = binary.AppendUvarint(t.packing, uint64(d-last)), d
	}
	t.packed = append(t.packed, slices.Clone(t.packing))
}

// all yields the times a block at a time, in no order.
func (t *times) all(yield func([]time.Duration) bool) {
	var unpacked []time.Duration
	for _, rest := range t.packed {
		var last time.Duration
		for unpacked = unpacked[:0]; len(rest) > 0; unpacked = append(unpacked, last) {
			step, size := binary.Uvarint(rest)
			last, rest = last+time.Duration(step), rest[size:]
		}
		if !yield(unpacked) {
			return
		}
	}
	slices.Values(t.blocks)(yield)
}

// summary is the exact mean and nearest-rank percentiles, or nil if there are no times.
func (t *times) summary() *result.Times {
	if t.count == 0 {
		return nil
	}
	mean, _ := bits.Div64(t.sumHigh, t.sum, uint64(t.count))
	percentile := func(percent int64) result.Milliseconds {
		return result.Milliseconds(t.ranked((t.count*percent+99)/100 - 1))
	}
	return &result.Times{Mean: result.Milliseconds(mean), P50: percentile(50), P99: percentile(99), Max: result.Milliseconds(t.most)}
}

// ranked is the time that would be at this place if they were sorted. It narrows down a range of
// values by counting, which takes a few passes where a sort would take a tenth of a run.
func (t *times) ranked(rank int64) time.Duration {
	const digitBits, few = 11, 256
	if t.count <= few {
		sorted := slices.Concat(t.blocks...)
		slices.Sort(sorted)
		return sorted[rank]
	}
	low, high := t.least, t.most
	for low < high {
		shift := max(0, bits.Len64(uint64(high-low))-digitBits)
		var counts [1 << digitBits]int32
		for block := range t.all {
			for _, d := range block {
				if uint64(d-low) <= uint64(high-low) {
					counts[(d-low)>>shift]++
				}
			}
		}
		digit := 0
		for ; rank >= int64(counts[digit]); digit++ {
			rank -= int64(counts[digit])
		}
		low += time.Duration(digit) << shift
		high = min(high, low+1<<shift-1)
	}
	return low
}
