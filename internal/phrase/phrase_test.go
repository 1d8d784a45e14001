package phrase_test

import (
	"fmt"

	"github.com/agentsmode/agents-mode/internal/phrase"
)

func Example() {
	fmt.Println(phrase.Count(0, "file"), "|", phrase.Count(1, "file"))
	fmt.Println(phrase.First([]string{"a", "b"}, 2))
	fmt.Println(phrase.First([]string{"a", "b", "c"}, 2))
	// Output:
	// 0 files | 1 file
	// a, b
	// a, b and 1 more
}
