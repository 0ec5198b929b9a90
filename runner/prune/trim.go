package prune

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/transcript"
)

// maxTranscriptsMB is the total size of a repository's transcripts above which the oldest are truncated.
const maxTranscriptsMB = 1 << 10

// listTranscripts returns the paths and the total size of the transcripts in dir, including those of reviews.
func listTranscripts(dir store.LaneDir) (paths []string, size int64) {
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "."+store.TranscriptSuffix) || entry.Name() == store.LedgerFile {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			paths = append(paths, dir.Path(entry.Name()))
			size += info.Size()
		}
	}
	return paths, size
}

// trimTranscripts truncates the transcripts of the least recently updated lanes, until all fit in maxTranscriptsMB.
func (p pruner) trimTranscripts(ctx context.Context, lanes []status.Lane) (results []Result) {
	excess := int64(-maxTranscriptsMB << 20)
	for i := range lanes {
		_, size := listTranscripts(p.runner.Store().LaneDir(lanes[i].ID))
		excess += size
	}
	for _, lane := range slices.SortedFunc(slices.Values(lanes), func(a, b status.Lane) int { return a.UpdatedAt.Compare(b.UpdatedAt) }) {
		if excess <= 0 || ctx.Err() != nil {
			break
		}
		// Recovery reads the transcript of an unfinished iteration.
		if lane.State.IsActive() || lane.Current != nil || lane.LedgerErr != nil {
			continue
		}
		dir := p.runner.Store().LaneDir(lane.ID)
		freed, err := p.truncateTranscripts(dir)
		excess -= freed
		result := Result{Lane: lane.ID, Path: string(dir), Decision: DecisionTrim, Size: freed}
		result.Reason = fmt.Sprintf("all transcripts together exceed %d MB, so this lane's are cut to their start and end", maxTranscriptsMB)
		if err != nil {
			result.markFailed(err)
		}
		if freed > 0 || err != nil {
			results = append(results, result)
		}
	}
	return results
}

func (p pruner) truncateTranscripts(dir store.LaneDir) (totalFreed int64, err error) {
	if !p.DryRun {
		lock, err := dir.TryLock()
		if err != nil {
			return 0, err
		}
		defer lock.Release()
	}
	paths, _ := listTranscripts(dir)
	for _, path := range paths {
		freed, err := transcript.Truncate(path, p.DryRun)
		totalFreed += freed
		if err != nil {
			return totalFreed, err
		}
	}
	return totalFreed, nil
}
