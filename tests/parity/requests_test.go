//go:build parity

package parity

import (
	"fmt"
	"reflect"
)

// with is some fields of a request, or of a part of one, by kmsg's names. The others
// keep their defaults. A single value stands for a list of one.
type with map[string]any

// list is the elements of a list. An empty one is not null.
type list []any

// and returns these fields and some more, which win.
func (w with) and(more with) with {
	both := with{}
	for _, fields := range []with{w, more} {
		for name, value := range fields {
			both[name] = value
		}
	}
	return both
}

// fill sets a value of one of kmsg's types. It panics on what does not fit.
func fill(target reflect.Value, given any) {
	value := reflect.ValueOf(given)
	switch {
	case given == nil:
		target.SetZero()
	case value.Type() == target.Type():
		target.Set(value)
	case target.Kind() == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		fill(target.Elem(), given)
	case target.Kind() == reflect.Slice:
		elements, many := given.(list)
		if !many {
			elements = list{given}
		}
		target.Set(reflect.MakeSlice(target.Type(), len(elements), len(elements)))
		for i, element := range elements {
			fill(target.Index(i), element)
		}
	case target.Kind() == reflect.Struct:
		target.Addr().Interface().(interface{ Default() }).Default()
		for name, field := range given.(with) {
			if !target.FieldByName(name).IsValid() {
				panic(fmt.Sprintf("%s has no field %s", target.Type(), name))
			}
			fill(target.FieldByName(name), field)
		}
	default:
		target.Set(value.Convert(target.Type()))
	}
}
