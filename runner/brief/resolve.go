package brief

// resolveData is the input of resolve.md.tmpl.
type resolveData struct {
	Goal, Branch, Commit, Subject string
	Files                         []string
}

// RenderResolve renders the brief of a call that resolves the conflicts in files between commit and the target branch.
// subject is the commit's subject, and goal is the goal of the lane that made it.
func RenderResolve(goal, branch, commit, subject string, files []string) []byte {
	return mustRender("resolve", resolveData{Goal: goal, Branch: branch, Commit: commit, Subject: subject, Files: files})
}
