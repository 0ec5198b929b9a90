package ledger

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// errLedgerEdited means that the event at a recorded offset is not the one that was read there earlier.
var errLedgerEdited = errors.New("the ledger was modified by another program; restart Nightlane")

// History is a lane's finished iterations with their details, oldest first.
type History []Iteration

// Update synchronizes h with l in place. It reads only the details that are new or were replaced.
func (h *History) Update(l *LaneState) error {
	validCount := min(len(*h), len(l.Iterations))
	for i := range validCount {
		if (*h)[i].Offset != l.Iterations[i].Offset {
			validCount = i
			break
		}
		(*h)[i].IterationSummary = l.Iterations[i]
	}
	remaining, err := l.ReadIterations(l.Iterations[validCount:]...)
	*h = append((*h)[:validCount], remaining...)
	return err
}

// ReadHistory reads all of the lane's finished iterations.
func (l *LaneState) ReadHistory() (History, error) { return l.ReadIterations(l.Iterations...) }

// ReadIteration reads finished or current iteration n. It returns the zero value if there is no such iteration.
func (l *LaneState) ReadIteration(n int) (Iteration, error) {
	if latest := l.LatestIteration(); n == latest.N {
		return latest, nil
	}
	summary, exists := l.Iteration(n)
	if !exists {
		return Iteration{}, nil
	}
	iterations, err := l.ReadIterations(summary)
	return iterations[0], err
}

// ReadIterations returns the finished iterations for summaries, with their details read from the ledger.
// The result always has one element for each summary. After an error, details that were not read are zero.
func (l *LaneState) ReadIterations(summaries ...IterationSummary) ([]Iteration, error) {
	iterations := make([]Iteration, len(summaries))
	var unread []*Iteration
	for i, summary := range summaries {
		iterations[i].IterationSummary = summary
		if summary.N == len(l.Iterations) {
			iterations[i].IterationDetail = l.LastDetail
		} else {
			unread = append(unread, &iterations[i])
		}
	}
	for _, it := range unread {
		detail, err := l.readDetail(it.IterationSummary)
		if err != nil {
			return iterations, fmt.Errorf("read iteration %d from %s: %w", it.N, l.file.path, err)
		}
		it.IterationDetail = detail
	}
	return iterations, nil
}

// readDetail parses the [EventIterationFinished] at summary.Offset.
func (l *LaneState) readDetail(summary IterationSummary) (IterationDetail, error) {
	file, err := l.file.openAt(summary.Offset)
	if err != nil {
		return IterationDetail{}, err
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return IterationDetail{}, errLedgerEdited
	}
	if err != nil {
		return IterationDetail{}, err
	}
	var event struct {
		Iteration struct {
			N int `json:"n"`
			IterationDetail
		} `json:"iteration"`
	}
	if json.Unmarshal(line, &event) != nil || event.Iteration.N != summary.N {
		return IterationDetail{}, errLedgerEdited
	}
	return event.Iteration.IterationDetail, nil
}
