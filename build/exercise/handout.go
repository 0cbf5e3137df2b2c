package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"strings"

	"glassbroker/internal/source"
)

// unwritten is the body that a learner starts from.
const unwritten = `panic("this function is yours to write")`

// original is an exercise's function as it stands in broker/.
type original struct {
	path     string
	text     string
	file     *ast.File
	function *ast.FuncDecl
}

func findOriginal(symbol string) (*original, error) {
	found, err := source.Find(os.DirFS("."), symbol)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(found.File)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, found.File, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, declaration := range file.Decls {
		if function, is := declaration.(*ast.FuncDecl); is && positions.Position(function.Pos()).Line == found.Line {
			return &original{found.File, string(text), file, function}, nil
		}
	}
	return nil, fmt.Errorf("%s is not a function", symbol)
}

func (o *original) between(from, to token.Pos) string {
	return o.text[from-o.file.FileStart : to-o.file.FileStart]
}

// hidden is the function's file with the function named _. Go compiles such a
// function and lets nobody call it, so the file's imports all stay in use.
func (o *original) hidden() string {
	return o.between(o.file.FileStart, o.function.Name.Pos()) + "_" + o.between(o.function.Name.End(), o.file.FileEnd)
}

// handout is the learner's file. Imports that only the body needs are commented
// out, since Go refuses one that is not used.
func (o *original) handout(heading string, solved bool) string {
	var imports strings.Builder
	for _, spec := range o.file.Imports {
		switch name := path.Base(strings.Trim(spec.Path.Value, `"`)); {
		case uses(o.function.Type, name), solved && uses(o.function.Body, name):
			fmt.Fprintf(&imports, "import %s\n", spec.Path.Value)
		case uses(o.function.Body, name):
			fmt.Fprintf(&imports, "// import %s\n", spec.Path.Value)
		}
	}
	start, body := o.function.Pos(), "{\n\t"+unwritten+"\n}"
	if o.function.Doc != nil {
		start = o.function.Doc.Pos()
	}
	if solved {
		body = o.between(o.function.Body.Pos(), o.function.End())
	}
	parts := []string{"// " + strings.ReplaceAll(heading, "\n", "\n// "), "package " + o.file.Name.Name}
	if imports.Len() > 0 {
		parts = append(parts, strings.TrimSpace(imports.String()))
	}
	return strings.Join(append(parts, o.between(start, o.function.Body.Pos())+body), "\n\n") + "\n"
}

func uses(node ast.Node, packageName string) bool {
	for inner := range ast.Preorder(node) {
		if selector, is := inner.(*ast.SelectorExpr); is {
			if name, is := selector.X.(*ast.Ident); is && name.Name == packageName {
				return true
			}
		}
	}
	return false
}
