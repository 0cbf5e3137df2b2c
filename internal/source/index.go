package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"strings"
)

// Symbol is one name that a package declares.
type Symbol struct {
	Name              string // as Find takes it, such as logs.Log.Append
	File              string
	First, Line, Last int // of its comment, its name and its end
	Comment           string
	IsFunction        bool
	IsType            bool
	syntax            ast.Node
}

// Index knows where each name in the source is declared. Tests are left out.
type Index struct {
	Symbols []*Symbol // by file, then by line
	Named   map[string]*Symbol
	Uses    map[string]map[int]*Symbol // by file, then by the offset of a function's or a type's name

	positions *token.FileSet
	declared  map[token.Pos]*Symbol
	methods   map[string][]*Symbol   // by their own names
	syntax    map[string][]*ast.File // by folder
	packages  map[string]*types.Package
	info      types.Info
}

// NewIndex reads these Go files. It asks the type checker, since only that can
// tell which of many methods named Append a call means.
func NewIndex(root fs.FS, files []string) (*Index, error) {
	x := &Index{
		Named: map[string]*Symbol{}, Uses: map[string]map[int]*Symbol{},
		positions: token.NewFileSet(), declared: map[token.Pos]*Symbol{}, methods: map[string][]*Symbol{},
		syntax: map[string][]*ast.File{}, packages: map[string]*types.Package{},
		info: types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
	}
	for _, file := range files {
		if path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(root, file)
		if err != nil {
			return nil, err
		}
		parsed, err := parser.ParseFile(x.positions, file, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		x.syntax[path.Dir(file)] = append(x.syntax[path.Dir(file)], parsed)
		x.Uses[file] = map[int]*Symbol{}
		x.declare(parsed)
	}
	for folder := range x.syntax {
		x.check(folder)
	}
	for name, object := range x.info.Uses {
		if symbol := x.meaning(object); symbol != nil && (symbol.IsFunction || symbol.IsType) {
			at := x.positions.Position(name.Pos())
			x.Uses[at.Filename][at.Offset] = symbol
		}
	}
	return x, nil
}

// packageName is what Find calls a folder: logs for broker/logs, and any other by its path.
func packageName(folder string) string {
	if path.Dir(folder) == "broker" {
		return path.Base(folder)
	}
	return folder
}

func (x *Index) declare(file *ast.File) {
	add := func(name *ast.Ident, prefix string, comment *ast.CommentGroup, syntax ast.Node) *Symbol {
		at := x.positions.Position(name.Pos())
		symbol := &Symbol{
			Name: packageName(path.Dir(at.Filename)) + "." + prefix + name.Name,
			File: at.Filename, First: at.Line, Line: at.Line, Last: x.positions.Position(syntax.End()).Line,
			Comment: comment.Text(), syntax: syntax,
		}
		if comment != nil {
			symbol.First = x.positions.Position(comment.Pos()).Line
		}
		x.Symbols, x.Named[symbol.Name], x.declared[name.Pos()] = append(x.Symbols, symbol), symbol, symbol
		return symbol
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			prefix := ""
			if d.Recv != nil {
				prefix = receiver(d.Recv.List[0].Type) + "."
			}
			function := add(d.Name, prefix, d.Doc, d)
			function.IsFunction = true
			if d.Recv != nil {
				x.methods[d.Name.Name] = append(x.methods[d.Name.Name], function)
			}
			at := x.positions.Position(d.Name.Pos())
			x.Uses[at.Filename][at.Offset] = function
		case *ast.GenDecl:
			comment := d.Doc
			if d.Lparen.IsValid() {
				comment = nil // it is about the whole group
			}
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					add(s.Name, "", comment, s).IsType = true
				case *ast.ValueSpec:
					for _, name := range s.Names {
						add(name, "", comment, s)
					}
				}
			}
		}
	}
}
