// Package source finds a Go declaration by the name that labs and chapters use for it.
package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"
)

// Declaration is a function, method, type, constant or variable.
type Declaration struct {
	File        string // from the repository's root
	Line        int    // of the declaration itself, below its comment
	First, Last int    // its lines, with the comment
}

// Find looks up "logs.Log.Append" or "logs.OpenManager" in broker/logs, and
// "broker.Start" in broker. Other packages go by their path: "internal/lab.Run".
func Find(root fs.FS, symbol string) (Declaration, error) {
	folder, name, _ := strings.Cut(symbol, ".")
	if folder != "broker" && !strings.Contains(folder, "/") {
		folder = path.Join("broker", folder)
	}
	files, err := fs.Glob(root, folder+"/*.go")
	if err != nil {
		return Declaration{}, err
	}
	for _, file := range files {
		text, err := fs.ReadFile(root, file)
		if err != nil {
			return Declaration{}, err
		}
		positions := token.NewFileSet()
		parsed, err := parser.ParseFile(positions, file, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return Declaration{}, err
		}
		for _, declaration := range parsed.Decls {
			comment, found := declares(declaration, name)
			if !found {
				continue
			}
			first := declaration.Pos()
			if comment != nil {
				first = comment.Pos()
			}
			return Declaration{
				File: file, Line: positions.Position(declaration.Pos()).Line,
				First: positions.Position(first).Line, Last: positions.Position(declaration.End()).Line,
			}, nil
		}
	}
	return Declaration{}, fmt.Errorf("%s is not declared in %s", symbol, folder)
}

// declares treats a parenthesised group as one declaration, since a constant
// means little without its neighbours.
func declares(declaration ast.Decl, name string) (*ast.CommentGroup, bool) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if d.Recv != nil {
			return d.Doc, receiver(d.Recv.List[0].Type)+"."+d.Name.Name == name
		}
		return d.Doc, d.Name.Name == name
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			var names []*ast.Ident
			switch s := spec.(type) {
			case *ast.TypeSpec:
				names = []*ast.Ident{s.Name}
			case *ast.ValueSpec:
				names = s.Names
			}
			for _, declared := range names {
				if declared.Name == name {
					return d.Doc, true
				}
			}
		}
	}
	return nil, false
}

// receiver is the first identifier in a type such as *Purgatory[K].
func receiver(expression ast.Expr) string {
	for node := range ast.Preorder(expression) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
