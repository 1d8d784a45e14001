package finding

import (
	"slices"
	"strings"
	"unicode"
)

// wording is the stems that say what a note is about, sorted: those of its title, and those of all its text.
type wording struct{ title, all []string }

// commonWords say nothing of which defect is meant.
var commonWords = strings.Fields(`a an and are as at be because but by can could does for from has have here if in into is it its
	may might no not of on or should so that the then there this to use used uses via when which will with without would
	bug check checked checks code function issue lack lacks line lines method missing possible potential problem risk`)

func wordingOf(title, body string) wording {
	w := wording{title: stems(title), all: stems(title + " " + body)}
	if len(w.title) == 0 {
		w.title = []string{strings.ToLower(title)}
	}
	return w
}

// letterWords leaves numbers out, since those are most often lines.
func letterWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

func stems(text string) []string {
	const stemLength = 5
	words := slices.DeleteFunc(letterWords(text), func(word string) bool { return slices.Contains(commonWords, word) })
	for i, word := range words {
		letters := []rune(strings.TrimSuffix(word, "s"))
		words[i] = string(letters[:min(len(letters), stemLength)])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// isLike reports whether the titles share half of the shorter one's stems, or the whole texts do and have enough.
// One stem alone is most often the name of the thing that both defects are in.
func (w wording) isLike(other wording) bool {
	const fewestInText = 4
	inTitles, inTexts := shared(w.title, other.title), shared(w.all, other.all)
	shorter := min(len(w.title), len(other.title))
	return 2*inTitles >= shorter && inTitles >= min(2, shorter) ||
		inTexts >= fewestInText && 2*inTexts >= min(len(w.all), len(other.all)) && inTitles > 0
}

func shared(a, b []string) (count int) {
	for _, stem := range a {
		if _, found := slices.BinarySearch(b, stem); found {
			count++
		}
	}
	return count
}
