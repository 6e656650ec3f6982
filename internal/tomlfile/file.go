package tomlfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// MaxFileSize is the largest file that is read.
const MaxFileSize = 16 * units.MiB

// Open reads a file, and returns its root table. Its error completes a sentence that begins with
// the path; it is ErrReported if the file could be read but is not TOML.
func Open(files fs.FS, path string, report *source.Report) (*Table, error) {
	text, err := readText(files, path)
	if err != nil {
		return nil, source.Unreadable(err)
	}
	return Parse(text, path, report)
}

// Parse is Open for a text that is at hand.
func Parse(text []byte, path string, report *source.Report) (*Table, error) {
	root := parse(text, path, report)
	if root == nil {
		return nil, ErrReported
	}
	return &Table{Value: root, what: "the file"}, nil
}

// ParseAt is Parse for a text that Go code gave. If the position has a line, every value stands
// there. It returns nil if the text is not TOML.
func ParseAt(text []byte, at source.Position, report *source.Report) *Table {
	if len(text) > int(MaxFileSize) {
		report.Add(at, "is larger than the limit of %d MiB", MaxFileSize/units.MiB)
		return nil
	}
	root, err := Parse(bytes.TrimPrefix(text, []byte("\uFEFF")), at.File, report)
	if err == nil && at.Line > 0 {
		root.moveTo(at)
		root.what = "this call"
	}
	return root
}

func (v *Value) moveTo(at source.Position) {
	v.At = at
	for _, item := range v.items {
		item.moveTo(at)
	}
}

// ReadBytes reads a file as it is, up to MaxFileSize.
func ReadBytes(files fs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	raw, err := io.ReadAll(io.LimitReader(file, int64(MaxFileSize)+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > int(MaxFileSize) {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize/units.MiB)
	}
	return raw, nil
}

func readText(files fs.FS, path string) ([]byte, error) {
	raw, err := ReadBytes(files, path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}
