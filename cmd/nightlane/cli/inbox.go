package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

type inboxOptions struct {
	JSON bool
}

func newInboxCommand(app *App) *cobra.Command {
	var opts inboxOptions
	cmd := &cobra.Command{
		Use:     "inbox",
		Short:   "List the items that need your attention, most urgent first",
		Example: "  nightlane inbox",
		Args:    requireArgs(0, 0),
		RunE:    func(*cobra.Command, []string) error { return runInbox(app, opts) },
	}
	addJSONFlag(cmd, &opts.JSON)
	return cmd
}

func runInbox(app *App, opts inboxOptions) error {
	r, err := app.Open()
	if err != nil {
		return err
	}
	state, readErr := readSnapshot(r)
	items := status.BuildInbox(state.lanes, state.Proposals)
	var printErr error
	switch {
	case opts.JSON:
		printErr = app.printJSON(inboxJSON{Items: mapSlice(items, newItemJSON)})
	case len(items) > 0:
		printErr = app.printTable(buildInboxRows(items, state.lanes))
	case readErr == nil:
		app.printMessage("The inbox is empty.")
	}
	return errors.Join(printErr, readErr)
}

func buildInboxRows(items []status.Item, lanes []status.Lane) [][]string {
	lanesByID := make(map[string]*status.Lane, len(lanes))
	for i := range lanes {
		lanesByID[lanes[i].ID] = &lanes[i]
	}
	rows := [][]string{{"ITEM", "KIND", "LANE", ""}}
	for _, item := range items {
		rows = append(rows, []string{item.ID, string(item.Kind), item.Lane, item.Text})
		for _, line := range formatItemDetails(item, lanesByID[item.Lane]) {
			rows = append(rows, []string{"", "", "", line})
		}
	}
	return rows
}

// formatItemDetails returns the lines below item. lane is nil for a proposal.
func formatItemDetails(item status.Item, lane *status.Lane) (lines []string) {
	if item.Kind == status.ItemProposal {
		return []string{"next: " + formatShowProposalCommand(item.ID)}
	}
	actions := lane.ListNextActions(nil)
	if item.Kind == status.ItemDenial {
		actions = lane.ListDenialActions(item.Denials)
		for _, denial := range item.Denials {
			if denial.Class != "" {
				lines = append(lines, denial.Target+": "+denial.DescribeClass())
			}
		}
	} else {
		actions = slices.DeleteFunc(actions, func(action status.NextAction) bool { return action.Command == "allow" })
	}
	if item.NeedsAnswer() {
		lines = append(formatOptions(item.Options, item.Recommended), formatQuestionEffect(item))
		actions = slices.DeleteFunc(actions, func(action status.NextAction) bool {
			return action.Command != "answer" || action.Args[0] != item.ID
		})
	}
	for _, action := range actions {
		lines = append(lines, "next: "+action.String())
	}
	return lines
}

type inboxJSON struct {
	Items []itemJSON `json:"items"`
}

type itemJSON struct {
	ID               string          `json:"id"`
	Kind             status.ItemKind `json:"kind"`
	Lane             string          `json:"lane"`
	Text             string          `json:"text"`
	Options          []string        `json:"options"`
	Recommended      *string         `json:"recommended"`
	Blocking         bool            `json:"blocking"`
	DependentCommits []string        `json:"resting_commits"`
	At               time.Time       `json:"at"`
	Denials          []ledger.Denial `json:"denials"`
}

func newItemJSON(item status.Item) itemJSON {
	return itemJSON{
		ID:               item.ID,
		Kind:             item.Kind,
		Lane:             item.Lane,
		Text:             item.Text,
		Options:          emptyIfNil(item.Options),
		Recommended:      nilIfZero(item.Recommended),
		Blocking:         item.Blocking,
		DependentCommits: emptyIfNil(item.DependentCommits),
		At:               item.At,
		Denials:          emptyIfNil(item.Denials),
	}
}
