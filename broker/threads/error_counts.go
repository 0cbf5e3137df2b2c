package threads

import (
	"reflect"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka's error codes begin at -1, and the newest is far below highestCode.
const (
	lowestCode  = -1
	highestCode = 200
)

// errorCounts is how often each API has responded with each error code. 0 is counted too.
//
// In Kafka: AbstractResponse.errorCounts, and the ErrorsPerSec metric. Lab 21.
type errorCounts [kmsg.MaxKey + 1]codeCounts

type codeCounts [highestCode - lowestCode + 1]atomic.Int64

// CountErrors counts every error code in a response. A Produce has one for each partition.
func (r *Request) CountErrors(response kmsg.Response) {
	if r.clock.errors == nil || r.ended.Load() {
		return // it came through no queue, or this response will not be sent
	}
	key := response.Key()
	errorLayouts[key].count(reflect.ValueOf(response).Elem(), &r.clock.errors[key])
}

// ErrorCount is one API's count of one error code.
type ErrorCount struct {
	Key, Code int16
	Count     int64
}

// Errors returns the counts that are not 0.
func (q *RequestQueue) Errors() (counts []ErrorCount) {
	for key := range q.errors {
		for i := range q.errors[key] {
			count := q.errors[key][i].Load()
			if count > 0 {
				counts = append(counts, ErrorCount{Key: int16(key), Code: int16(i + lowestCode), Count: count})
			}
		}
	}
	return counts
}

// errorLayout says where one struct of a response keeps error codes. Each response has
// them in other places, so they are found by reflection, once, when the process starts.
type errorLayout struct {
	codes []int       // the numbers of the fields that are one
	lists []errorList // the fields that are lists of structs with more
}

type errorList struct {
	field   int
	element errorLayout
}

var errorLayouts = findErrorLayouts()

func findErrorLayouts() (layouts [kmsg.MaxKey + 1]errorLayout) {
	for key := range layouts {
		response := kmsg.ResponseForKey(int16(key))
		if response != nil {
			layouts[key] = layoutOf(reflect.TypeOf(response).Elem())
		}
	}
	return layouts
}

func layoutOf(structure reflect.Type) (layout errorLayout) {
	for i := range structure.NumField() {
		field := structure.Field(i)
		if field.Name == "ErrorCode" {
			layout.codes = append(layout.codes, i)
		}
		if field.Type.Kind() != reflect.Slice || field.Type.Elem().Kind() != reflect.Struct {
			continue
		}
		element := layoutOf(field.Type.Elem())
		if len(element.codes) > 0 || len(element.lists) > 0 {
			layout.lists = append(layout.lists, errorList{field: i, element: element})
		}
	}
	return layout
}

func (layout errorLayout) count(structure reflect.Value, counts *codeCounts) {
	for _, field := range layout.codes {
		code := structure.Field(field).Int()
		if code >= lowestCode && code <= highestCode {
			counts[code-lowestCode].Add(1)
		}
	}
	for _, list := range layout.lists {
		elements := structure.Field(list.field)
		for i := range elements.Len() {
			list.element.count(elements.Index(i), counts)
		}
	}
}
