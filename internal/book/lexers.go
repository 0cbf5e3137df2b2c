package book

import (
	"go/scanner"
	"go/token"
	"go/types"
	"html"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// piece is a run of code in one colour, which may be a link.
type piece struct{ text, class, href string }

func (p piece) html() string {
	if p.class == "" {
		return html.EscapeString(p.text)
	}
	return `<span class="` + p.class + `">` + html.EscapeString(p.text) + "</span>"
}

// lexers are by a code block's language or a file's extension. chroma's own are
// not used: importing them parses hundreds of files when the process starts.
type lexers map[string]chroma.Lexer

func newLexers() lexers {
	rule := func(pattern string, kind chroma.Emitter) chroma.Rule {
		return chroma.Rule{Pattern: pattern, Type: kind}
	}
	lexer := func(rules ...chroma.Rule) chroma.Lexer {
		rules = append(rules, rule(`[\w./-]+|\s+|.`, chroma.Text))
		return chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": rules} })
	}
	const quoted = `"(?:\\[\s\S]|[^"\\])*"`
	const shellQuoted = `"(?:\\[\s\S]|\$\((?:[^()]|\([^()]*\))*\)|[^"\\])*"` // $(…) may hold quotes of its own
	shell := lexer(
		rule(`(?<!\S)#.*`, chroma.Comment),
		rule(`\\[\s\S]`, chroma.Text),
		rule(`--[\w-]+`, chroma.NameAttribute), // so that no line breaks inside it
		rule(shellQuoted+`|'[^']*'`, chroma.String),
		rule(`\$(?:\w+|\{[^}\n]*\})`, chroma.Literal),
		rule(`(?<!\S)(?:if|then|else|elif|fi|for|in|while|until|do|done|case|esac|local|export|return)(?![^\s;])`, chroma.Keyword),
	)
	yaml := lexer(
		rule(`(?<!\S)#.*`, chroma.Comment),
		rule(`[\w.-]+(?=:(?:\s|$))`, chroma.Keyword),
		rule(quoted, chroma.String),
	)
	return lexers{
		"sh": shell, "bash": shell, "yaml": yaml, "yml": yaml,
		"java": lexer(
			rule(`//.*|/\*[\s\S]*?\*/`, chroma.Comment),
			rule(quoted+`|'(?:\\.|[^'\\])'`, chroma.String),
			rule(`(?:\d[\d_]*L?|true|false|null)\b`, chroma.Literal),
			rule(`(?:import|public|private|static|final|class|implements|void|var|new|if|else|for|while|try|catch|finally|throws?|return|break|continue)\b`, chroma.Keyword),
			rule(`\w+`, chroma.Text),
		),
		"properties": lexer(
			rule(`^#.*`, chroma.Comment),
			rule(`^([^=\n]+)(=)(.*)`, chroma.ByGroups(chroma.Keyword, chroma.Text, chroma.String)),
		),
		// What a lab prints, and the transcripts of tests.
		"text": lexer(
			rule(`^ *✓.*`, chroma.String),
			rule(`^ *(?:\$|>) .*`, chroma.Keyword),
			rule(`^ *(?:⋯.*|# .*|│)`, chroma.Comment),
			rule(`.*\n`, chroma.Text),
		),
	}
}

// split cuts code into pieces that add up to it again.
func (l lexers) split(language, code string) ([]piece, error) {
	if language == "go" {
		return splitGo(code), nil
	}
	if l[language] == nil {
		return []piece{{text: code}}, nil
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(l[language]), &chroma.TokeniseOptions{State: "root"}, code)
	classes := map[chroma.TokenType]string{chroma.Comment: "c", chroma.String: "s", chroma.Literal: "v", chroma.Keyword: "k", chroma.NameAttribute: "flag"}
	var pieces []piece
	for _, t := range tokens {
		pieces = append(pieces, piece{text: t.Value, class: classes[t.Type]})
	}
	return pieces, err
}

// splitGo uses the compiler's scanner, so each name begins a piece where the index expects it.
func splitGo(code string) []piece {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	var pieces []piece
	done := 0
	for {
		at, kind, text := s.Scan()
		class := ""
		switch {
		case kind == token.EOF:
			return append(pieces, piece{text: code[done:]})
		case kind == token.COMMENT:
			class = "c"
		case kind.IsKeyword():
			class = "k"
		case kind == token.STRING || kind == token.CHAR:
			class = "s"
		case kind == token.IDENT:
			if _, isConstant := types.Universe.Lookup(text).(*types.Const); isConstant || text == "nil" {
				class = "v"
			}
		case kind.IsLiteral():
			class = "v"
		default:
			continue
		}
		start := file.Offset(at)
		pieces = append(pieces, piece{text: code[done:start]}, piece{text: code[start : start+len(text)], class: class})
		done = start + len(text)
	}
}

// languageOf names the lexer for a file.
func languageOf(file *sourceFile) string {
	switch extension := strings.TrimPrefix(path.Ext(file.path), "."); {
	case strings.HasPrefix(file.text, "#!"):
		return "sh"
	case extension == "txt":
		return "text"
	default:
		return extension
	}
}
