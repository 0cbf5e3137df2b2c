package security

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"regexp"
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
	// certificate.Subject would put the parts in an order of its own, and Java keeps the certificate's.
	var parts pkix.RDNSequence
	if _, err := asn1.Unmarshal(certificate.RawSubject, &parts); err != nil {
		return "", err
	}
	return m.apply(javaNames.Replace(parts.String()))
}

// javaNames spells the parts that Java has a name for and Go has not.
var javaNames = strings.NewReplacer("0.9.2342.19200300.100.1.25=", "DC=", "0.9.2342.19200300.100.1.1=", "UID=")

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
