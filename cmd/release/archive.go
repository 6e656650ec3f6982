package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"testing/fstest"
	"time"
)

// manual is what goes into an archive beside the program.
var manual = []string{"README.md", "CHANGELOG.md", "docs"}

// stamp is the time of every file, so that the same commit gives the same bytes.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// format is how a system likes its programs packed.
type format struct {
	program, extension string
	write              func(io.Writer, fs.FS) error
}

func formatFor(system string) format {
	if system == "windows" {
		return format{"mqesim.exe", ".zip", writeZip}
	}
	return format{"mqesim", ".tar.gz", writeTar}
}

// pack puts a program and a clone's manual in one folder of an archive.
func (f format) pack(folder, program string, clone fs.FS) ([]byte, error) {
	files := fstest.MapFS{folder: {Mode: fs.ModeDir | 0o755, ModTime: stamp}}
	code, err := os.ReadFile(program)
	files[path.Join(folder, f.program)] = &fstest.MapFile{Data: code, Mode: 0o755, ModTime: stamp}
	for _, part := range manual {
		err = errors.Join(err, fs.WalkDir(clone, part, func(name string, entry fs.DirEntry, err error) error {
			file := &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: stamp}
			if files[path.Join(folder, name)] = file; err == nil && !entry.IsDir() {
				file.Mode = 0o644
				file.Data, err = fs.ReadFile(clone, name)
			}
			return err
		}))
	}
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = f.write(&archive, files)
	return archive.Bytes(), err
}

func writeZip(out io.Writer, files fs.FS) error {
	archive := zip.NewWriter(out)
	return errors.Join(archive.AddFS(files), archive.Close())
}

func writeTar(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}
