package yamlsrc

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// JSON returns the value as JSON, typing plain scalars by YAML's core schema.
func (n *Node) JSON() json.RawMessage { return n.appendJSON(nil) }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case Scalar:
		if n.Plain {
			if literal, ok := jsonLiteral(n.Text); ok {
				return append(b, literal...)
			}
		}
		return appendJSONString(b, n.Text)
	case List:
		b = append(b, '[')
		for i, item := range n.Items {
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendJSON(b)
		}
		return append(b, ']')
	case Map:
		b = append(b, '{')
		for i, p := range n.Pairs {
			if i > 0 {
				b = append(b, ',')
			}
			b = p.Value.appendJSON(append(appendJSONString(b, p.Key.Name()), ':'))
		}
		return append(b, '}')
	default:
		return append(b, "null"...)
	}
}

func appendJSONString(b []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(b, quoted...)
}

// jsonLiteral returns the boolean or number that a plain scalar stands for.
func jsonLiteral(text string) (string, bool) {
	switch text {
	case "true", "True", "TRUE":
		return "true", true
	case "false", "False", "FALSE":
		return "false", true
	}
	if !isTyped(text) || strings.Contains(text, "_") {
		return "", false
	}
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		n, err := strconv.ParseUint(text, 0, 64)
		return strconv.FormatUint(n, 10), err == nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(f, 0) || math.IsNaN(f) || strings.ContainsAny(text, "xX") {
		return "", false
	}
	if json.Valid([]byte(text)) {
		return text, true // keeps every digit of a long integer
	}
	return strconv.FormatFloat(f, 'g', -1, 64), true
}
