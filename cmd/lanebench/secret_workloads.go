package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

func scaleScannedFileCount() scalingWorkload {
	return scalingWorkload{
		typicalSize:         500,
		unit:                "new files",
		newEnv:              func(t *trial, fileCount int) *lanetest.Env { return newSecretEnv(t, fileCount, 8<<10) },
		destructiveFeatures: []feature{newSecretScanFeature()},
	}
}

func scaleScannedFileSize() scalingWorkload {
	return scalingWorkload{
		typicalSize:         4,
		unit:                "MB in one file",
		newEnv:              func(t *trial, megabytes int) *lanetest.Env { return newSecretEnv(t, 1, megabytes<<20) },
		destructiveFeatures: []feature{newSecretScanFeature()},
	}
}

// newSecretEnv returns an Env whose agent adds fileCount files of about fileBytes each. The last file ends in a secret.
func newSecretEnv(t *trial, fileCount, fileBytes int) *lanetest.Env {
	const line = "\tresult, err := s.parser.next(ctx, request.Task) // the risk-free path gives a short reply\n"
	env := newEnv(t, 100)
	for i := range fileCount {
		content := fmt.Sprintln("// File", i) + strings.Repeat(line, fileBytes/len(line))
		if i == fileCount-1 {
			content += "ghp_" + strings.Repeat("a1B2", 9) + "\n"
		}
		env.WriteFile(env.ScratchPath(fmt.Sprintf("work/d%03d/f%d.go", i/100, i)), content)
	}
	env.SetAgentScript(`mv "$SCRATCH/work" .; report_done "Add files"`)
	return env
}

func newSecretScanFeature() feature {
	return feature{
		name: "a lane refused for a secret",
		cli: func(f fixture) time.Duration {
			start := time.Now()
			output := f.env.Run("run", "leak", "--review", "off", "--max-iterations", "1")
			elapsed := time.Since(start)
			if !strings.Contains(f.env.ShowLane("1").Iterations[0].Detail, "has a GitHub token on line") {
				f.t.Fatalf("the secret was not detected: %s", output)
			}
			return elapsed
		},
	}
}
