package ledger

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// ledgerFile is the location of a ledger.
type ledgerFile struct {
	// fsys is nil if path is a path of the operating system.
	fsys fs.FS
	path string
}

// openAt opens the ledger for reading at a byte offset.
func (f ledgerFile) openAt(offset int64) (fs.File, error) {
	file, err := f.open()
	if err != nil {
		return nil, err
	}
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.Copy(io.Discard, io.LimitReader(file, offset))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (f ledgerFile) open() (fs.File, error) {
	if f.fsys == nil {
		return os.Open(f.path)
	}
	return f.fsys.Open(f.path)
}

func (f ledgerFile) stat() (fs.FileInfo, error) {
	if f.fsys == nil {
		return os.Stat(f.path)
	}
	return fs.Stat(f.fsys, f.path)
}
