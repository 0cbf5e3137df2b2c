package security

import (
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mapping is ssl.principal.mapping.rules. The first rule that matches the whole of a
// certificate's subject makes the user's name: RULE:^CN=(.*?),OU=.*$/$1/L turns
// CN=Alice,OU=Shop into alice. DEFAULT keeps the subject as it is.
//
// In Kafka: SslPrincipalMapper.
type mapping []mappingRule

type mappingRule struct {
	pattern     *regexp.Regexp
	replacement string
	letterCase  string // L, U or empty
}

var (
	ruleForm       = regexp.MustCompile(`^\s*(?:DEFAULT|RULE:((?:\\.|[^\\/])*)/((?:\\.|[^\\/])*)/([LU]?))\s*(?:,|$)`)
	groupReference = regexp.MustCompile(`\$(\d)`)
	escaped        = regexp.MustCompile(`\\(.)`)
)

func parseMapping(rules string) (parsed mapping, err error) {
	for rules != "" {
		parts := ruleForm.FindStringSubmatch(rules)
		if parts == nil {
			return nil, errors.New("write DEFAULT or RULE:pattern/replacement/, with commas between them")
		}
		rules = rules[len(parts[0]):]
		if !strings.Contains(parts[0], "RULE:") {
			parts[1] = ".*"
			parts[2] = "$0"
		}
		if _, err := regexp.Compile(parts[1]); err != nil {
			return nil, err
		}
		pattern, err := regexp.Compile("^(?s:" + parts[1] + ")$")
		if err != nil {
			return nil, err
		}
		// Java reads $1x as group 1 and an x. Go needs braces for that.
		replacement := escaped.ReplaceAllString(groupReference.ReplaceAllString(parts[2], "$${$1}"), "$1")
		parsed = append(parsed, mappingRule{pattern: pattern, replacement: replacement, letterCase: parts[3]})
	}
	return parsed, nil
}

func (m mapping) nameOf(certificate *x509.Certificate) (string, error) {
	subject, err := javaName(certificate.RawSubject)
	if err != nil {
		return "", err
	}
	return m.apply(subject)
}

// namePartSET is one part of a subject, such as CN=alice. Package asn1 goes by the SET in its name.
type namePartSET []struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

var (
	keywords = map[string]string{
		"2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.9": "STREET", "2.5.4.10": "O", "2.5.4.11": "OU",
		"0.9.2342.19200300.100.1.25": "DC", "0.9.2342.19200300.100.1.1": "UID",
	}
	needsEscape = regexp.MustCompile(`[,=+<>#;"\\]|^ | $`)
)

// javaName spells a subject as Java does (RFC 2253), since ACLs that were written for Kafka
// compare it as text. Go's own spelling has another order, and other keywords.
func javaName(subject []byte) (string, error) {
	var parts []namePartSET
	if _, err := asn1.Unmarshal(subject, &parts); err != nil {
		return "", err
	}
	var spelt []string
	for _, part := range slices.Backward(parts) {
		var pairs []string
		for _, pair := range part {
			pairs = append(pairs, spellPair(pair.Type.String(), pair.Value.FullBytes))
		}
		spelt = append(spelt, strings.Join(pairs, "+"))
	}
	return strings.Join(spelt, ","), nil
}

func spellPair(kind string, value []byte) string {
	var text string
	_, err := asn1.Unmarshal(value, &text)
	if err != nil || keywords[kind] == "" {
		return fmt.Sprintf("%s=#%x", kind, value)
	}
	return keywords[kind] + "=" + needsEscape.ReplaceAllString(text, `\$0`)
}

func (m mapping) apply(subject string) (string, error) {
	for _, rule := range m {
		match := rule.pattern.FindStringSubmatchIndex(subject)
		if match == nil {
			continue
		}
		name := string(rule.pattern.ExpandString(nil, rule.replacement, subject, match))
		switch rule.letterCase {
		case "L":
			return strings.ToLower(name), nil
		case "U":
			return strings.ToUpper(name), nil
		}
		return name, nil
	}
	return "", fmt.Errorf("no rule of ssl.principal.mapping.rules matches its certificate, %s", subject)
}
