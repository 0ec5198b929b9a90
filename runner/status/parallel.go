package status

import "golang.org/x/sync/errgroup"

// maxParallelLanes bounds the files and git processes that are open while many lanes are processed.
const maxParallelLanes = 8

// MapParallel applies convert to each of inputs concurrently, and returns the results in the order of inputs.
func MapParallel[In, Out any](inputs []In, convert func(In) Out) []Out {
	results := make([]Out, len(inputs))
	var group errgroup.Group
	group.SetLimit(maxParallelLanes)
	for i := range inputs {
		group.Go(func() error {
			results[i] = convert(inputs[i])
			return nil
		})
	}
	_ = group.Wait()
	return results
}
