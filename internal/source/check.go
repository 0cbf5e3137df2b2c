package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"strings"
)

// check carries on through errors. The binary holds no library's source, so
// there are many, and each costs only the names that depend on it.
func (x *Index) check(folder string) *types.Package {
	if x.packages[folder] == nil {
		checker := types.Config{Importer: importer{x}, Error: func(error) {}}
		x.packages[folder], _ = checker.Check(folder, x.positions, x.syntax[folder], &x.info)
	}
	return x.packages[folder]
}

type importer struct{ *Index }

func (i importer) Import(name string) (*types.Package, error) {
	if folder, ours := strings.CutPrefix(name, "glassbroker/"); ours && i.syntax[folder] != nil {
		return i.check(folder), nil
	}
	if name == "sync/atomic" {
		// Settings and images are kept in these, so too much would be lost behind them.
		outline, err := parser.ParseFile(i.positions, name, "package atomic; type Pointer[T any] interface{ Load() *T }", 0)
		if err != nil {
			return nil, err
		}
		return new(types.Config).Check(name, i.positions, []*ast.File{outline}, nil)
	}
	return nil, fmt.Errorf("%s is not in the binary", name)
}

// meaning is the declaration that a name leads to. A call through an interface
// leads to the one type that has all its methods, or else to the interface.
func (x *Index) meaning(object types.Object) *Symbol {
	method, isFunction := object.(*types.Func)
	if !isFunction || method.Signature().Recv() == nil {
		return x.declared[object.Pos()]
	}
	named, isNamed := method.Signature().Recv().Type().(*types.Named)
	if !isNamed || !types.IsInterface(named) {
		return x.declared[object.Pos()]
	}
	var found []*Symbol
	for _, candidate := range x.methods[method.Name()] {
		owner, complete := strings.TrimSuffix(candidate.Name, method.Name()), true
		for wanted := range named.Underlying().(*types.Interface).Methods() {
			complete = complete && x.Named[owner+wanted.Name()] != nil
		}
		if complete {
			found = append(found, candidate)
		}
	}
	if len(found) == 1 && x.declared[named.Obj().Pos()] != nil {
		return found[0]
	}
	return x.declared[named.Obj().Pos()]
}
