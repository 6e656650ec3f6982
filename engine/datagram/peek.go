package datagram

// Contents is what an onlooker sees in a packet.
type Contents struct {
	// Piece numbers the stream's pieces from 0. It means nothing if there is no Data.
	Piece uint32
	Data  []byte
	Notes [][]byte
}

// Peek takes a packet apart. One that is damaged has nothing in it.
func Peek(packet []byte) (c Contents) {
	var s sections
	if !s.parse(packet) {
		return c
	}
	if piece := packet[s.piece:s.end]; len(piece) > 0 {
		c.Piece, c.Data = byteOrder.Uint32(piece), piece[pieceHeaderSize:]
	}
	for notes := packet[s.notes:s.piece]; len(notes) > 0; notes = notes[noteSize(notes[0]):] {
		c.Notes = append(c.Notes, notes[1:noteSize(notes[0])])
	}
	return c
}
