package datagram

import "time"

// Pool holds the scratch space and free buffers of many Conns of one goroutine, so that an idle
// Conn holds none. The zero value works.
type Pool struct {
	scratch []byte
	// draft and long are for Conn.Draft.
	draft  *piece
	long   []byte
	pieces *piece
	tables []*table
}

// piece is a part of the stream that travels in one packet.
type piece struct {
	// next is the following piece of the stream, or of the pool.
	next *piece
	// earlier and later link the unacknowledged pieces in the order of their latest sending.
	earlier, later *piece
	data           []byte
	number         pieceNumber
	// serial counts sendings, and so orders those of one instant.
	serial   uint32
	sent     time.Duration
	progress progress // as it was when the piece was sent
	state    pieceState
	repeated bool
	gentle   bool // sent too slowly to overflow a buffer
	// space is where data lies, unless packets are larger than usual.
	space [spaceSize]byte
}

const spaceSize = 544

// pieceNumber wraps, so numbers are compared by their difference.
type pieceNumber uint32

type pieceState uint8

const (
	flying pieceState = iota
	lost
	acknowledged
)

// cost is what the piece takes of the link, in bytes.
func (p *piece) cost() int64 { return int64(len(p.data)) + wireOverhead }

func (pool *Pool) newPiece() *piece {
	p := pool.pieces
	if p == nil {
		p = new(piece)
		p.data = p.space[:0]
	}
	pool.pieces, p.next = p.next, nil
	return p
}

func (pool *Pool) isDraft(data []byte) bool {
	return len(data) > 0 && &data[0] == &pool.draft.data[:1][0]
}

func (pool *Pool) takeDraft(size int) *piece {
	p := pool.draft
	p.data = p.data[:size]
	pool.draft = pool.newPiece()
	return p
}

func (pool *Pool) freePiece(p *piece) {
	p.data = p.data[:0]
	p.next, pool.pieces = pool.pieces, p
}

func (pool *Pool) newTable() *table {
	last := len(pool.tables) - 1
	if last < 0 {
		return &table{groups: make([]group, 1)}
	}
	t := pool.tables[last]
	pool.tables = pool.tables[:last]
	return t
}

// freeTable takes back a table, which must be empty.
func (pool *Pool) freeTable(t *table) { pool.tables = append(pool.tables, t) }
