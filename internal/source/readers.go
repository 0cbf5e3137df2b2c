package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Use is a line in a function.
type Use struct {
	*Symbol
	At int
}

// Readers follows settings from their names to the code that acts on them.
// A field's tag gives its name, or code that loads it does, as in s.Linger = get("linger.ms").
// The functions that act on it are those that read that field.
type Readers struct {
	names  map[string][]Use          // the functions that write a string
	fields map[string][]types.Object // the fields that are set from it
	reads  map[types.Object][]Use
}

// Readers finds the settings that are loaded in these folders.
func (x *Index) Readers(loaders ...string) *Readers {
	r := &Readers{names: map[string][]Use{}, fields: map[string][]types.Object{}, reads: map[types.Object][]Use{}}
	for _, symbol := range x.Symbols {
		loads := slices.Contains(loaders, path.Dir(symbol.File))
		if !symbol.IsFunction {
			if loads {
				r.addTagged(x, symbol)
			}
			continue
		}
		locals := map[types.Object][]string{} // the strings that went into each local variable
		written := map[*ast.Ident]bool{}
		assign := func(target, value ast.Expr) {
			if selector, ok := target.(*ast.SelectorExpr); ok {
				target = selector.Sel
			}
			name, ok := target.(*ast.Ident)
			if !ok || !loads {
				return
			}
			written[name] = true
			variable, _ := x.info.ObjectOf(name).(*types.Var)
			for node := range ast.Preorder(value) {
				if _, isPair := node.(*ast.KeyValueExpr); isPair {
					break // a struct's fields are assigned one by one
				}
				texts := x.stringsOf(node)
				if local, ok := node.(*ast.Ident); ok {
					texts = append(texts, locals[x.info.Uses[local]]...)
				}
				for _, text := range texts {
					if variable != nil && variable.IsField() {
						r.fields[text] = append(r.fields[text], variable)
					} else if variable != nil && name.Name != "_" && name.Name != "err" {
						locals[variable] = append(locals[variable], text)
					}
				}
			}
		}
		for node := range ast.Preorder(symbol.syntax) {
			switch n := node.(type) {
			case *ast.KeyValueExpr:
				assign(n.Key, n.Value)
			case *ast.AssignStmt:
				for i, target := range n.Lhs {
					assign(target, n.Rhs[min(i, len(n.Rhs)-1)])
				}
			case *ast.Ident:
				if field, ok := x.info.Uses[n].(*types.Var); ok && field.IsField() && !written[n] {
					r.reads[field] = append(r.reads[field], Use{symbol, x.positions.Position(n.Pos()).Line})
				}
			}
			if loads {
				for _, text := range x.stringsOf(node) {
					r.names[text] = append(r.names[text], Use{symbol, x.positions.Position(node.Pos()).Line})
				}
			}
		}
	}
	return r
}

// addTagged notes the fields of a type whose tags name a setting.
func (r *Readers) addTagged(x *Index, symbol *Symbol) {
	for node := range ast.Preorder(symbol.syntax) {
		field, ok := node.(*ast.Field)
		if !ok || field.Tag == nil || len(field.Names) != 1 {
			continue
		}
		tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
		for _, key := range []string{"name", "onTopic"} {
			if setting, has := tag.Lookup(key); has {
				r.fields[setting] = append(r.fields[setting], x.info.Defs[field.Names[0]])
			}
		}
	}
}

// stringsOf is the value of a string literal or constant, or nothing.
func (x *Index) stringsOf(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil && n.Kind == token.STRING {
			return []string{text}
		}
	case *ast.Ident:
		if c, ok := x.info.Uses[n].(*types.Const); ok && c.Val().Kind() == constant.String {
			return []string{constant.StringVal(c.Val())}
		}
	}
	return nil
}

// Acting is where the fields that hold a setting are read.
func (r *Readers) Acting(setting string) []Use {
	var uses []Use
	for _, field := range r.fields[setting] {
		if !r.isShared(field) {
			uses = append(uses, r.reads[field]...)
		}
	}
	return uses
}

// isShared finds a field such as a list of options, whose readers know nothing of any one setting.
func (r *Readers) isShared(field types.Object) bool {
	settings := 0
	for text, fields := range r.fields {
		if strings.Contains(text, ".") && slices.Contains(fields, field) {
			settings++
		}
	}
	return settings > 3
}

// Naming is where the loaders write a setting's name.
func (r *Readers) Naming(setting string) []Use { return r.names[setting] }
