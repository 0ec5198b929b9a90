package agent

import (
	"slices"
	"strings"
)

const maxRecentEntries = 64

// recentMap maps IDs to values. It evicts the oldest entry when it is full, which bounds a parser's memory.
type recentMap[V any] []recentEntry[V]

type recentEntry[V any] struct {
	id    string
	value V
}

func (m *recentMap[V]) put(id string, value V) {
	m.remove(id)
	if len(*m) == maxRecentEntries {
		*m = slices.Delete(*m, 0, 1)
	}
	*m = append(*m, recentEntry[V]{id: strings.Clone(id), value: value})
}

// remove deletes id and returns its value, or the zero value if id is absent.
func (m *recentMap[V]) remove(id string) (value V) {
	if i := slices.IndexFunc(*m, func(entry recentEntry[V]) bool { return entry.id == id }); i >= 0 {
		value = (*m)[i].value
		*m = slices.Delete(*m, i, i+1)
	}
	return value
}
