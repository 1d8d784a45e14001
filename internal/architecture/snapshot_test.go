package architecture_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/snapshot"
)

// apidiff does not look at struct tags, so the names of JSON fields have a snapshot of their own.
func TestSnapshotOfJSONFields(t *testing.T) {
	var lines []string
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		pkg := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || !isPublic(pkg) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok || !spec.Name.IsExported() {
				continue
			}
			for node := range ast.Preorder(spec) {
				if field, ok := node.(*ast.Field); ok && field.Tag != nil {
					if name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ","); name != "" && name != "-" {
						lines = append(lines, pkg+"."+spec.Name.Name+" "+name)
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	snapshot.Check(t, "testdata/json.txt", lines)
}
