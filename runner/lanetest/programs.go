package lanetest

import (
	"os"
	"os/exec"
	"path/filepath"
)

// LinkPrograms puts real programs on the PATH.
func (env *Env) LinkPrograms(programs ...string) {
	env.t.Helper()
	for _, program := range programs {
		path, err := exec.LookPath(program)
		env.requireNoError(err)
		env.RemoveProgram(program)
		env.requireNoError(os.Symlink(path, filepath.Join(env.Bin, program)))
	}
}

// StubProgram installs script on the PATH as program. The script can call the functions of scenario.sh.
func (env *Env) StubProgram(program, script string) {
	env.t.Helper()
	env.RemoveProgram(program)
	// The stub contains the functions, because the sandbox hides $SCRATCH from a lane that does not use Claude Code.
	env.WriteFile(filepath.Join(env.Bin, program), "#!/bin/sh\n"+scriptFunctions+"\n"+script+"\n")
}

// RemoveProgram removes program from the PATH.
func (env *Env) RemoveProgram(program string) {
	env.t.Helper()
	env.requireNoError(os.RemoveAll(filepath.Join(env.Bin, program)))
}
