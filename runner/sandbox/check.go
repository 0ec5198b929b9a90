package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/store"
)

// Check returns an error if settings expose a protected path of layout, or if this machine cannot enforce the sandbox.
func Check(settings config.Sandbox, layout Layout) error {
	if !settings.Enabled {
		return nil
	}
	protected := layout.resolveProtectedPaths()
	for _, path := range settings.AllowWrite {
		if exposed := protected.findExposed(paths.Resolve(path)); exposed != "" {
			return fmt.Errorf("sandbox.allow_write entry %s would let the agent write to the protected path %s; "+
				"use a narrower directory, or run with --sandbox off", path, exposed)
		}
	}
	if err := probeEnforcement(); err != nil {
		return fmt.Errorf("the sandbox cannot be enforced on this machine: %w; "+
			"to give agents your own write access, run with --sandbox off", err)
	}
	return nil
}

// probeEnforcement runs a sandboxed shell that attempts one allowed write and one denied write.
func probeEnforcement() error {
	dir, err := store.CreateTempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	allowedDir := filepath.Join(dir, "allowed")
	if err := os.Mkdir(allowedDir, 0o700); err != nil {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", "echo >allowed/file; echo >file")
	cmd.Dir = dir
	if err := startRestricted(cmd, Policy{Write: []string{allowedDir, os.DevNull}}); err != nil {
		return err
	}
	_ = cmd.Wait()
	if _, err := os.Stat(filepath.Join(dir, "file")); err == nil {
		return errors.New("a test write outside the sandbox succeeded")
	}
	if _, err := os.Stat(filepath.Join(allowedDir, "file")); err != nil {
		return errors.New("a test write inside the sandbox failed, possibly because Nightlane itself is running in a sandbox")
	}
	return nil
}
