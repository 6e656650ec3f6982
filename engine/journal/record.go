package journal

import (
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
)

const (
	lengthAt   = 0
	guardAt    = 4
	checksumAt = 6
	headerSize = 10
	headerRoom = headerSize + 2*codec.MaxNumberSize
)

type record struct {
	start, end Position
	synced     Position // how far the journal had been synced when this was written
	floor      Position // all before it had been copied forward
	payload    []byte
}

// beginRecord appends a header that sealRecord will complete. The slice has headerRoom.
func beginRecord(b []byte, start, synced, floor Position) []byte {
	return codec.PutNumber(codec.PutNumber(b[:len(b)+headerSize], start-synced), start-floor)
}

func sealRecord(record []byte, identity Identity, start Position) {
	length := uint32(len(record) - headerSize)
	guard, seed := salt(identity, start, length)
	binary.LittleEndian.PutUint32(record[lengthAt:], length)
	binary.LittleEndian.PutUint16(record[guardAt:], guard)
	binary.LittleEndian.PutUint32(record[checksumAt:], codec.Checksum(seed, record[headerSize:]))
}

// readRecord decodes the record at the front of data, if a sound one was written at this position.
func readRecord(data []byte, identity Identity, start Position) (record, bool) {
	if len(data) < headerSize {
		return record{}, false
	}
	length := binary.LittleEndian.Uint32(data[lengthAt:])
	guard, seed := salt(identity, start, length)
	if int64(length) > int64(len(data)-headerSize) || guard != binary.LittleEndian.Uint16(data[guardAt:]) {
		return record{}, false
	}
	content := data[headerSize : headerSize+int(length)]
	if codec.Checksum(seed, content) != binary.LittleEndian.Uint32(data[checksumAt:]) {
		return record{}, false
	}
	r := codec.NewReader(content)
	found := record{start, start + headerSize + Position(length), start - Position(r.Number()), start - Position(r.Number()), r.Rest()}
	return found, r.End() == nil && found.floor <= found.synced
}

// salt ties a record to its journal and its place, so that no copy of one in a message's body is
// taken for a record. The guard makes the search for the next record after damage cheap.
func salt(identity Identity, start Position, length uint32) (guard uint16, seed uint32) {
	mixed := (uint64(identity) ^ uint64(start)*0x9E3779B97F4A7C15 ^ uint64(length)) * 0xD6E8FEB86659FD93
	return uint16(mixed >> 48), uint32(mixed >> 16)
}
