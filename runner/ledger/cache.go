package ledger

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/shamaton/msgpack/v3"

	"github.com/nightlane/nightlane/runner/store"
)

// The cache file stores a LaneState next to its ledger, so that readers need not parse a long ledger.
// It consists of a header followed by the state as MessagePack, and is ignored unless the header matches.
// Gob is unsuitable: it decodes a pointer to zero, such as max_new_files: 0, as nil.
const cacheFileName = "ledger.cache"

// minCachedLedgerBytes is the ledger size below which parsing is as fast as reading the cache.
const minCachedLedgerBytes = 32 << 10

// Load returns a reader that has read the whole ledger at path. It uses the cache file if that is valid.
// The reader is not nil after an error; see [Reader.Read].
func Load(path string) (*Reader, error) {
	r := NewReader(path)
	if r.loadCache() {
		return r, nil
	}
	if err := r.Read(nil); err != nil {
		return r, err
	}
	if !r.State.State.IsActive() {
		r.saveCache()
	}
	return r, nil
}

// loadCache sets r to the cached state, and reports whether the cache was valid.
func (r *Reader) loadCache() bool {
	key, ledgerSize := r.cacheKey()
	if ledgerSize < minCachedLedgerBytes {
		return false
	}
	data, err := os.ReadFile(r.cachePath())
	headerSize := len(cacheHeader(key, nil))
	if err != nil || len(data) <= headerSize {
		return false
	}
	payload := data[headerSize:]
	if !bytes.Equal(data[:headerSize], cacheHeader(key, payload)) {
		return false
	}
	state := r.State
	if msgpack.UnmarshalAsArray(payload, &state) != nil {
		return false
	}
	r.State = state
	r.offset = ledgerSize
	return true
}

// saveCache writes the cache file if r has read the whole ledger. A failure only makes the next [Load] slower.
func (r *Reader) saveCache() {
	key, ledgerSize := r.cacheKey()
	if ledgerSize < minCachedLedgerBytes || ledgerSize != r.offset {
		return
	}
	payload, err := msgpack.MarshalAsArray(&r.State)
	if err != nil {
		return
	}
	_ = store.WriteCacheFile(r.cachePath(), append(cacheHeader(key, payload), payload...))
}

func (r *Reader) cachePath() string {
	return filepath.Join(filepath.Dir(r.State.file.path), cacheFileName)
}

// cacheHeader returns key followed by the checksum of payload. Its length does not depend on payload.
func cacheHeader(key string, payload []byte) []byte {
	return fmt.Appendf(nil, "%s%08x", key, crc32.ChecksumIEEE(payload))
}

// cacheKey identifies this executable and the ledger's current content. ledgerSize is 0 if either is unknown.
func (r *Reader) cacheKey() (key string, ledgerSize int64) {
	info, err := r.State.file.stat()
	if err != nil || executableVersion() == "" {
		return "", 0
	}
	return executableVersion() + formatFileVersion(info), info.Size()
}

// executableVersion distinguishes this executable from other builds, whose [LaneState] may have other fields.
// An upgrade replaces the file at the executable's path, so the value is computed once, and from
// /proc/self/exe where that exists.
var executableVersion = sync.OnceValue(func() string {
	executable, _ := os.Executable()
	for _, path := range []string{"/proc/self/exe", executable} {
		if info, err := os.Stat(path); err == nil {
			return formatFileVersion(info)
		}
	}
	return ""
})

func formatFileVersion(info fs.FileInfo) string {
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
}
