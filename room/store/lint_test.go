package store_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A failed read whose error is dropped looks like an empty one. errcheck lets an
// assignment to _ pass, and cannot be told to refuse it for some functions only.
func TestNoCallerDiscardsATransactionsError(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			assignment, ok := node.(*ast.AssignStmt)
			if ok && discardsTransactionError(assignment) {
				t.Errorf("%s: return this error or log it, or use store.ReadOr", files.Position(node.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func discardsTransactionError(assignment *ast.AssignStmt) bool {
	for i, value := range assignment.Rhs {
		target := assignment.Lhs[i]
		if len(assignment.Rhs) == 1 {
			target = assignment.Lhs[len(assignment.Lhs)-1]
		}
		call, isCall := value.(*ast.CallExpr)
		if isCall && types.ExprString(target) == "_" && runsTransaction(call) {
			return true
		}
	}
	return false
}

func runsTransaction(call *ast.CallExpr) bool {
	name := strings.ToLower(types.ExprString(call.Fun))
	for _, suffix := range []string{"store.read", "store.view", "store.update", "store.write"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	// Whatever the store is called there, its callback gives it away.
	for _, argument := range call.Args {
		callback, ok := argument.(*ast.FuncLit)
		if ok && strings.Contains(types.ExprString(callback.Type), "*store.Tx") {
			return true
		}
	}
	return false
}
