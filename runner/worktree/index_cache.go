package worktree

import (
	"hash/maphash"
	"io"
	"os"
)

// indexCache identifies an index file that has no assume-unchanged or skip-worktree flags, and that only this
// process has written since that was checked. Most agents do not modify the index, so this saves several git calls.
type indexCache struct {
	// seed is random, so that an agent cannot construct a different index with the same checksum.
	seed maphash.Seed
	// checksum is the hash of the index file, or 0 if nothing is cached.
	checksum uint64
	// tree is the tree ID of the index, or "" if it is unknown.
	tree string
}

// hashIndex returns the checksum of the index file, or 0 if the file cannot be read.
func (w *Worktree) hashIndex() uint64 {
	file, err := os.Open(w.indexPath())
	if err != nil {
		return 0
	}
	defer file.Close()
	var hash maphash.Hash
	hash.SetSeed(w.indexCache.seed)
	if _, err := io.Copy(&hash, file); err != nil {
		return 0
	}
	return hash.Sum64()
}

// cacheIndex records that the current index has no skip flags. tree is its tree ID, or "" if unknown.
func (w *Worktree) cacheIndex(tree string) {
	w.indexCache.checksum = w.hashIndex()
	w.indexCache.tree = tree
}

// isIndexCached reports whether the index file is unchanged since cacheIndex.
func (w *Worktree) isIndexCached() bool {
	return w.indexCache.checksum != 0 && w.indexCache.checksum == w.hashIndex()
}

// getCachedTree returns the tree ID of the current index, or "" if it is not cached.
func (w *Worktree) getCachedTree() string {
	if w.indexCache.tree == "" || !w.isIndexCached() {
		return ""
	}
	return w.indexCache.tree
}

// modifyIndex calls modify, which must change the index without adding skip flags and return the new tree ID.
// If the index was cached before the call, the modified index is cached too.
func (w *Worktree) modifyIndex(modify func() (tree string, err error)) error {
	wasCached := w.isIndexCached()
	w.indexCache.checksum = 0
	tree, err := modify()
	if wasCached && err == nil {
		w.cacheIndex(tree)
	}
	return err
}
