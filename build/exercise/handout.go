package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"regexp"
	"strings"

	"glassbroker/internal/source"
)

// unwritten is the body that a learner starts from.
const (
	unwrittenMessage = "this function is yours to write"
	unwritten        = "\n\tpanic(\"" + unwrittenMessage + "\")\n"
)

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

func (o *original) body() string { return o.between(o.function.Body.Lbrace+1, o.function.Body.Rbrace) }

// handout is the learner's file: the contract, the function with the given body, and
// any helpers that were written for the exercise.
func (a attempt) handout(o *original, body string) string {
	heading := a.task[a.language] + "\n" + a.sprintf(text{
		"This takes the place of the function in %s. Check it with make exercise-%d.",
		"이 함수는 %s에 있는 함수를 대신합니다. 검사: make exercise-%d",
	}, o.path, a.number)
	code := comment(a.describe(a.language)) + "\n" + o.between(o.function.Pos(), o.function.Body.Pos()) + "{" + body + "}\n"
	if a.given != "" {
		code += "\n" + comment(text{"What follows is written for you. You need not read it.", "아래는 미리 작성된 코드이며 읽지 않아도 됩니다."}[a.language]) + "\n" + a.given
	}
	return comment(heading) + "\n\npackage " + o.file.Name.Name + "\n\n" + a.imports(o, body+a.given) + code
}

// imports comments out those that only the original body needs, since Go refuses one that is not used.
func (a attempt) imports(o *original, code string) string {
	var needed, offered string
	for _, spec := range o.file.Imports {
		name := path.Base(strings.Trim(spec.Path.Value, `"`))
		switch {
		case uses(o.function.Type, name), regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(code):
			needed += "import " + spec.Path.Value + "\n"
		case uses(o.function.Body, name):
			offered += "// import " + spec.Path.Value + "\n"
		}
	}
	if needed != "" {
		needed += "\n"
	}
	if offered != "" {
		offered = comment(text{"Take the // off an import when you use it.", "import는 사용할 때 앞의 //를 지우세요."}[a.language]) + "\n" + offered + "\n"
	}
	return needed + offered
}

func comment(lines string) string {
	return strings.NewReplacer("// \n", "//\n", "// \t", "//\t").Replace("// " + strings.ReplaceAll(lines, "\n", "\n// "))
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
