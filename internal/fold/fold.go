// Package fold makes one verdict of several.
package fold

import "slices"

// Worst returns the first of order that is among the values, or the zero value if none is.
func Worst[V comparable](order, values []V) V {
	for _, v := range order {
		if slices.Contains(values, v) {
			return v
		}
	}
	var none V
	return none
}
