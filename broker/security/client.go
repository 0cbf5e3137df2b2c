package security

import (
	"errors"
	"os"
	"strings"
)

// ClientAccount finds the name and the password that a tool logs in with, where Java's clients
// do: in the value of sasl.jaas.config, or else in the section KafkaClient of a JAAS file.
func ClientAccount(line, file string) (user, password string, err error) {
	module, err := clientModule(line, file)
	if err != nil {
		return "", "", err
	}
	user = module.options["username"]
	password = module.options["password"]
	isOurs := strings.HasSuffix(module.class, ".PlainLoginModule") || strings.HasSuffix(module.class, ".ScramLoginModule")
	if !isOurs || user == "" || password == "" {
		return "", "", errors.New("the JAAS entry must be of PlainLoginModule or ScramLoginModule, with a username and a password")
	}
	return user, password, nil
}

func clientModule(line, file string) (loginModule, error) {
	if line != "" {
		module, err := parseJAASLine(line)
		return module, about("sasl.jaas.config", err)
	}
	if file == "" {
		return loginModule{}, errors.New("a client with SASL needs sasl.jaas.config, such as " +
			`org.apache.kafka.common.security.scram.ScramLoginModule required username="alice" password="...";`)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return loginModule{}, err
	}
	sections, err := parseJAASFile(string(text))
	if err != nil {
		return loginModule{}, about(file, err)
	}
	if len(sections["KafkaClient"]) == 0 {
		return loginModule{}, about(file, errors.New("it has no section KafkaClient, and sasl.jaas.config is not set"))
	}
	return sections["KafkaClient"][0], nil
}
