package transcript

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// randomAccessFile is an open file that can be read at any offset.
type randomAccessFile interface {
	fs.File
	io.ReaderAt
}

// openRandomAccess opens name in fsys. It fails if the file does not implement [io.ReaderAt].
func openRandomAccess(fsys fs.FS, name string) (randomAccessFile, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	randomAccess, ok := file.(randomAccessFile)
	if !ok {
		return nil, errors.Join(fmt.Errorf("open %s: %T does not implement io.ReaderAt", name, file), file.Close())
	}
	return randomAccess, nil
}
