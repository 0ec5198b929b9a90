package git

import (
	"strconv"
	"strings"
)

// EditTree applies entries, in the format of "update-index -z --index-info", to tree and returns the new tree's ID.
// It overwrites the index, so g must use a temporary one (see [Git.WithIndex]).
func (g Git) EditTree(tree, entries string) (string, error) {
	if err := g.Run("read-tree", tree); err != nil {
		return "", err
	}
	if err := g.WithInput(entries).Run("update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return g.Output("write-tree")
}

// ReadBlob returns the exact content of the blob that name identifies.
func (g Git) ReadBlob(name string) (string, error) { return g.RawOutput("cat-file", "blob", name) }

// ReadBlobs is [Git.ReadBlob] for each of names, in one git process. The content of a missing blob is "".
func (g Git) ReadBlobs(names []string) []string {
	output, _ := g.WithInput(strings.Join(names, "\x00")+"\x00").RawOutput("cat-file", "--batch=%(objectsize)", "-z")
	contents := make([]string, len(names))
	for i, name := range names {
		if rest, isMissing := strings.CutPrefix(output, name+" missing\n"); isMissing {
			output = rest
			continue
		}
		var header string
		header, output, _ = strings.Cut(output, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(output) {
			contents[i] = output[:size]
			output = output[size+len("\n"):]
		}
	}
	return contents
}
