// Package landing applies the work of lanes to a target branch. It builds the result as git objects,
// so that no checkout is ever left in the middle of a merge, and then moves the branch once.
// It also predicts conflicts, determines which work has landed, and undoes landings.
package landing
