package backlog

import (
	"fmt"
	"slices"
	"strings"
)

// itemName is an item's id or title, in lower case.
type itemName struct {
	name      string
	isTitle   bool
	itemIndex int
}

// nameIndex has the names of all items, sorted for prefix search.
type nameIndex []itemName

func compareNames(a, b itemName) int { return strings.Compare(a.name, b.name) }

func newNameIndex(items []Item) nameIndex {
	var names nameIndex
	for i, item := range items {
		names = append(names, itemName{name: strings.ToLower(item.Title), isTitle: true, itemIndex: i})
		for _, id := range item.optionValues(idOption) {
			names = append(names, itemName{name: strings.ToLower(id), itemIndex: i})
		}
	}
	slices.SortStableFunc(names, compareNames)
	return names
}

// resolve returns the index of the item whose id or title is reference, or else of the only item
// whose title starts with reference. The item at referrerIndex is excluded from the prefix search.
func (names nameIndex) resolve(reference string, referrerIndex int) (itemIndex int, ok bool) {
	reference = strings.ToLower(reference)
	start, isExact := slices.BinarySearchFunc(names, itemName{name: reference}, compareNames)
	if isExact {
		return names[start].itemIndex, true
	}
	for _, candidate := range names[start:] {
		if !strings.HasPrefix(candidate.name, reference) {
			break
		}
		if !candidate.isTitle || candidate.itemIndex == referrerIndex {
			continue
		}
		if ok {
			return 0, false // The prefix is ambiguous.
		}
		itemIndex, ok = candidate.itemIndex, true
	}
	return itemIndex, ok
}

// Predecessors returns the indexes of the items that the "after" options of b.Items[index] refer to.
// An option has one reference, or several that are separated by commas. A reference is an id or a prefix of a title.
func (b Backlog) Predecessors(index int) ([]int, error) {
	item := b.Items[index]
	var predecessors []int
	for _, value := range item.optionValues(afterOption) {
		references := []string{value}
		// A title can contain commas, so the value is split only if it does not resolve as a whole.
		if _, ok := b.names.resolve(value, index); !ok {
			references = strings.Split(value, ",")
		}
		for _, reference := range references {
			predecessor, ok := b.names.resolve(strings.Trim(reference, " `\""), index)
			if !ok {
				return nil, fmt.Errorf("line %d: after: %q does not match exactly one item; give its id, or a longer prefix of its title", item.Line, strings.TrimSpace(reference))
			}
			predecessors = append(predecessors, predecessor)
		}
	}
	return predecessors, nil
}
