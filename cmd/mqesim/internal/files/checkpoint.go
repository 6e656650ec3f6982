package files

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mqesim/mqesim/internal/shard"
)

// Checkpoint keeps finished pieces of work, a line each, until their result is safe. Each line has a
// checksum, so whatever a kill or a power cut leaves of one is only done again.
type Checkpoint[T any] struct{ file *os.File }

// OpenCheckpoint finds or makes the checkpoint of some work in a folder, and hands over what it holds.
// Work by another build of the program is other work.
func OpenCheckpoint[T any](folder string, work shard.Identity, take func(*T)) (*Checkpoint[T], error) {
	name := fmt.Sprintf(".mqesim-%s.checkpoint", shard.Identify(work, shard.Build()))
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, unwritable(err)
	}
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		_, text, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		if piece := new(T); bytes.Equal(line, sealed(text)) && json.Unmarshal(text, piece) == nil {
			take(piece)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = file.WriteString("\n") // to end a torn line
	}
	if err != nil {
		return nil, cmp.Or(unwritable(err), file.Close())
	}
	return &Checkpoint[T]{file}, nil
}

func sealed(text []byte) []byte { return fmt.Appendf(nil, "%08x %s\n", crc32.ChecksumIEEE(text), text) }

// Add may be called by several goroutines at once.
func (c *Checkpoint[T]) Add(piece *T) error {
	text, err := json.Marshal(piece)
	if err == nil {
		_, err = c.file.Write(sealed(text))
	}
	if err != nil {
		return fmt.Errorf("%s %w", c.file.Name(), unwritable(err))
	}
	return nil
}

// Remove is for when the result is safe.
func (c *Checkpoint[T]) Remove() error {
	if err := cmp.Or(c.file.Close(), os.Remove(c.file.Name())); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
