package storage

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"glassbroker/broker/metadata"
	"glassbroker/broker/security"
)

var (
	scramArgument = regexp.MustCompile(`^(?s)(SCRAM-SHA-256|SCRAM-SHA-512)=\[(.*)\]$`)
	scramField    = regexp.MustCompile(`^(name|password|saltedpassword|salt|iterations)=(?:"([^"]*)"|([^,]*))(?:,|$)`)

	errScramForm = errors.New("write it as 'SCRAM-SHA-256=[name=alice,password=secret]', or with SCRAM-SHA-512; " +
		"iterations, salt and saltedpassword may be given too")
)

// parseUsers reads the arguments of --add-scram. Its errors repeat none of them.
func parseUsers(arguments []string) (users []metadata.UserRecord, err error) {
	for _, argument := range arguments {
		user, err := parseUser(argument)
		if err != nil {
			return nil, fmt.Errorf("--add-scram: %w", err)
		}
		users = append(users, user)
	}
	return users, nil
}

func parseUser(argument string) (user metadata.UserRecord, err error) {
	parts := scramArgument.FindStringSubmatch(argument)
	if parts == nil {
		return user, errScramForm
	}
	mechanism, fields := parts[1], map[string]string{}
	for rest := parts[2]; rest != ""; {
		field := scramField.FindStringSubmatch(rest)
		if field == nil {
			return user, errScramForm
		}
		fields[field[1]] = field[2] + field[3]
		rest = strings.TrimLeft(rest[len(field[0]):], " ")
	}
	if err := security.CheckUser(fields["name"], mechanism); err != nil {
		return user, err
	}
	credential, err := credentialOf(mechanism, fields)
	return metadata.UserRecord{Name: fields["name"], Credentials: map[string]metadata.Credential{mechanism: credential}}, err
}

func credentialOf(mechanism string, fields map[string]string) (metadata.Credential, error) {
	iterations, err := strconv.ParseInt(cmp.Or(fields["iterations"], strconv.Itoa(security.MinIterations)), 10, 32)
	if err != nil || security.CheckIterations(int32(iterations)) != nil {
		return metadata.Credential{}, fmt.Errorf("iterations must be from %d to %d", security.MinIterations, security.MaxIterations)
	}
	salt, saltErr := base64.StdEncoding.DecodeString(fields["salt"])
	salted, saltedErr := base64.StdEncoding.DecodeString(fields["saltedpassword"])
	switch {
	case saltErr != nil || saltedErr != nil:
		return metadata.Credential{}, errors.New("salt and saltedpassword must be in base64")
	case fields["password"] != "" && len(salted) == 0:
		return security.CredentialOf(mechanism, fields["password"], salt, int32(iterations))
	case fields["password"] == "" && len(salted) > 0 && len(salt) > 0:
		return security.NewCredential(mechanism, salt, salted, int32(iterations)), nil
	}
	return metadata.Credential{}, errors.New("give a password, or else a saltedpassword with its salt")
}
