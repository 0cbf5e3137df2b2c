package live

import (
	"cmp"
	"slices"
	"strings"
)

// Focus is the reader's choice among more than the page can draw.
type Focus struct {
	Find string // a part of a name
	// The page of each list, from 0.
	Partitions, Groups, Clients int
}

// Paging says which part of a list is shown.
type Paging struct {
	Page  int `json:"page"`
	Size  int `json:"size"`
	Found int `json:"found"`
	Total int `json:"total"`
}

// listed is an item that may be shown. The lowest ranks come on the first page.
type listed[T any] struct {
	item T
	name string
	rank int
}

func (f Focus) finds(name string) bool {
	return strings.Contains(strings.ToLower(name), strings.ToLower(f.Find))
}

// choose returns a page of the items that are found, in the order in which they were given.
func choose[T any](f Focus, all []listed[T], page, size int) (chosen []T, paging Paging) {
	var found []int
	for i := range all {
		if f.finds(all[i].name) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(all[a].rank, all[b].rank) })
	page = max(0, min(page, (len(found)-1)/size))
	for _, i := range slices.Sorted(slices.Values(found[page*size : min(len(found), (page+1)*size)])) {
		chosen = append(chosen, all[i].item)
	}
	return chosen, Paging{Page: page, Size: size, Found: len(found), Total: len(all)}
}

// rank puts first what is first true, then what is second true, and so on.
func rank(merits ...bool) (rank int) {
	for _, merit := range merits {
		rank *= 2
		if !merit {
			rank++
		}
	}
	return rank
}
