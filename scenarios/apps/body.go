package apps

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// body gives a message's body, which is valid until the next put. A put that is repeated has the same text.
func (s *source) body(serial ledger.Serial, size units.Size, target int) []byte {
	f := s.flow
	if f.def.Filling == spec.RandomBytes && f.def.File == nil && f.sealer == nil {
		return f.randomBody(&f.Book, serial, size)
	}
	text := f.textOf(&f.def.Content, serial, size)
	if f.sealer != nil {
		text = s.seal(serial, text, target)
	}
	return f.Ledger.PutOwn(&f.Book, serial, text, f.now())
}

// randomBody has the ledger's filler, which is quick but repeats, unless a compressor could tell.
func (r *Run) randomBody(book *ledger.Flow, serial ledger.Serial, size units.Size) []byte {
	if !r.Compresses {
		return r.Ledger.Put(book, serial, size, r.now())
	}
	return r.Ledger.PutOwn(book, serial, r.textOf(&spec.Content{}, serial, size), r.now())
}

// textOf is what follows the stamp in a body of a size.
func (r *Run) textOf(content *spec.Content, serial ledger.Serial, size units.Size) []byte {
	b, length := r.text[:0], int(max(size, ledger.MinBody)-ledger.MinBody)
	if file := content.File; file != nil {
		for from := int(int64(serial) * int64(length) % int64(len(file))); len(b) < length; from = 0 {
			b = append(b, file[from:min(len(file), from+length-len(b))]...)
		}
	}
	for draws := random.New(r.World.Seed+random.Seed(serial), "body"); len(b) < length; {
		if draw := draws.Uint64(); content.Filling == spec.Prose {
			b = appendWord(b, draw)
		} else {
			b = binary.LittleEndian.AppendUint64(b, draw)
		}
	}
	r.text = b
	return b[:length]
}

var words = strings.Fields(`the of and to in for order is on at with from customer item was by not date total price amount status
	account number delivery address quantity payment received shipped pending branch depot driver route parcel weight invoice
	reference balance stock reserved cancelled returned confirmed warehouse signature morning tomorrow north south street road
	please before after between because replacement damaged urgent discount currency supplier temperature reading meter`)

// appendWord favours the first words, as a language does, and has a number for one in eight.
func appendWord(b []byte, draw uint64) []byte {
	if draw%8 == 0 {
		return append(strconv.AppendUint(b, draw>>8%100_000, 10), ". "...)
	}
	count := uint64(len(words))
	return append(append(b, words[draw>>8%count*(draw>>32%count+1)/count]...), ' ')
}
