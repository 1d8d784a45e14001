package waves

import (
	"math/bits"
	"slices"
)

// Set is a set of numbers from 0 up. The zero value is empty.
type Set struct {
	words []word // in order, and only those that hold a number
}

// word holds the 64 numbers from 64 times its place.
type word struct {
	place int
	bits  uint64
}

func (s Set) find(place int) (int, bool) {
	return slices.BinarySearchFunc(s.words, place, func(w word, place int) int { return w.place - place })
}

func (s Set) bitsAt(place int) uint64 {
	if i, found := s.find(place); found {
		return s.words[i].bits
	}
	return 0
}

// Add puts n into the set.
func (s *Set) Add(n int) { s.addWord(word{n / 64, 1 << (n % 64)}) }

func (s *Set) addWord(w word) {
	if i, found := s.find(w.place); found {
		s.words[i].bits |= w.bits
	} else {
		s.words = slices.Insert(s.words, i, w)
	}
}

func (s *Set) addAll(other Set) {
	for _, w := range other.words {
		s.addWord(w)
	}
}

// Within reports whether other holds every number of s.
func (s Set) Within(other Set) bool {
	for _, w := range slices.Backward(s.words) {
		if w.bits&^other.bitsAt(w.place) != 0 {
			return false
		}
	}
	return true
}

// Common returns the numbers that are in both sets.
func (s Set) Common(other Set) Set {
	var common Set
	for _, w := range s.words {
		w.bits &= other.bitsAt(w.place)
		if w.bits != 0 {
			common.words = append(common.words, w)
		}
	}
	return common
}

// firstAbsent returns the least number from n up that is not in the set.
func (s Set) firstAbsent(n int) int {
	for {
		taken := bits.TrailingZeros64(^(s.bitsAt(n/64) >> (n % 64)))
		if taken == 0 {
			return n
		}
		n += taken
	}
}
