package yamlsrc

// Text is a string that stays that string in a caller's YAML library.
type Text string

// MarshalYAML quotes the text for goccy, which leaves some strings bare that read back otherwise.
// yaml.v3 does not know this signature, and needs no help.
func (t Text) MarshalYAML() ([]byte, error) { return []byte(Quote(string(t))), nil }

// Texts returns a list of strings as one of [Text], which is never nil.
func Texts(list []string) []Text {
	texts := make([]Text, len(list))
	for i, item := range list {
		texts[i] = Text(item)
	}
	return texts
}
