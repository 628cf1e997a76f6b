package main

import (
	"bytes"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	maxMethods    = 50
	maxServeLines = 1200
)

// A type with more methods has several jobs. Embedding its parts does not split it, so promoted methods count too.
func TestNoTypeHasTooManyMethods(t *testing.T) {
	// NeedSyntax has each package checked from its source, as export data leaves out the types that are not exported.
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	all, err := packages.Load(&packages.Config{Mode: mode}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	if packages.PrintErrors(all) > 0 || len(all) == 0 {
		t.Fatal("the module's packages do not load")
	}
	for _, pkg := range all {
		if strings.HasPrefix(pkg.PkgPath, "teamroom/internal/lab/") { // only tests import these
			continue
		}
		for _, object := range pkg.TypesInfo.Defs {
			name, isType := object.(*types.TypeName)
			if !isType {
				continue
			}
			if count := countOwnMethods(name.Type()); count > maxMethods {
				t.Errorf("%s.%s has %d methods, and may have %d; split it into parts that own their state",
					pkg.PkgPath, name.Name(), count, maxMethods)
			}
		}
	}
}

// countOwnMethods counts the methods of a type, and of a pointer to it, that this module declares.
func countOwnMethods(t types.Type) int {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	count := 0
	for method := range types.NewMethodSet(t).Methods() {
		if pkg := method.Obj().Pkg(); pkg != nil && strings.HasPrefix(pkg.Path()+"/", "teamroom/") {
			count++
		}
	}
	return count
}

func TestServeStaysSmall(t *testing.T) {
	files, err := filepath.Glob("internal/serve/*.go")
	if err != nil {
		t.Fatal(err)
	}
	lines := 0
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines += bytes.Count(source, []byte("\n"))
	}
	if lines == 0 || lines >= maxServeLines {
		t.Errorf("internal/serve has %d lines, and must have under %d; a feature's code belongs in internal/features", lines, maxServeLines)
	}
}
