// Package snapshot lets files be read again and again as they first were, though one is a pipe, or is edited meanwhile.
package snapshot

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
)

// Of keeps each file that is read to its end. It is for one goroutine.
func Of(files fs.FS) fs.FS { return snapshot{files, map[string]*copied{}} }

type snapshot struct {
	files fs.FS
	kept  map[string]*copied
}

type copied struct {
	info    fs.FileInfo
	content []byte
}

func (s snapshot) Stat(path string) (fs.FileInfo, error) { return fs.Stat(s.files, path) }

func (s snapshot) ReadDir(path string) ([]fs.DirEntry, error) { return fs.ReadDir(s.files, path) }

func (s snapshot) Open(path string) (fs.File, error) {
	if c := s.kept[path]; c != nil {
		return laterReading{bytes.NewReader(c.content), c.info}, nil
	}
	file, err := s.files.Open(path)
	if err != nil {
		return nil, err
	}
	return &firstReading{File: file, keep: func(c *copied) { s.kept[path] = c }}, nil
}

type firstReading struct {
	fs.File
	content []byte
	keep    func(*copied)
}

func (r *firstReading) Read(into []byte) (int, error) {
	count, err := r.File.Read(into)
	if r.content = append(r.content, into[:count]...); errors.Is(err, io.EOF) {
		info, err := r.Stat()
		if err != nil {
			return count, err
		}
		r.keep(&copied{info, r.content})
	}
	return count, err
}

type laterReading struct {
	*bytes.Reader
	info fs.FileInfo
}

func (r laterReading) Stat() (fs.FileInfo, error) { return r.info, nil }

func (laterReading) Close() error { return nil }
