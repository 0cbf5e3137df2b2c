package security

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const jaasFile = `/* two
lines */ KafkaServer {
    a.Plain required username=admin password='it is'  // a comment; with a "
        user_a.b@c="x//y;\"z\\" user_empty="";
    a.Scram Optional;
};
sasl_ssl.KafkaServer { a.Plain required; };`

func TestAJAASFileIsReadAsJavaReadsIt(t *testing.T) {
	sections, err := parseJAASFile(jaasFile)
	require.NoError(t, err)
	options := map[string]string{"username": "admin", "password": "it is", "user_a.b@c": `x//y;"z\`, "user_empty": ""}
	assert.Equal(t, map[string][]loginModule{
		"KafkaServer":          {{"a.Plain", options}, {"a.Scram", map[string]string{}}},
		"sasl_ssl.KafkaServer": {{"a.Plain", map[string]string{}}},
	}, sections)
}

func TestABrokenJAASEntryIsRefusedAndNotQuoted(t *testing.T) {
	for _, line := range []string{
		`a.Plain required password="s3cr3t"`, `a.Plain required password="s3cr3t;`, `a.Plain password="s3cr3t";`,
		`a.Plain required password "s3cr3t";`, `a.Plain required password=s3cr3t more;`, `a.Plain required; s3cr3t`,
		`a.Plain required password=s3cr3t/2;`, `s3cr3t`, `;`, ``,
	} {
		_, err := parseJAASLine(line)
		require.Error(t, err, line)
		assert.NotContains(t, err.Error(), "s3cr3t")
		_, err = parseJAASFile("KafkaServer { " + line + " ")
		require.Error(t, err, line)
		assert.NotContains(t, err.Error(), "s3cr3t")
	}
}

func FuzzJAAS(f *testing.F) {
	f.Add(jaasFile)
	f.Add(`a.Plain required password="x";`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseJAASFile(text)
		_, _ = parseJAASLine(text)
		// Any text can be a password, once it is in quotes.
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text)
		module, err := parseJAASLine(fmt.Sprintf(`a.Plain required password="%s";`, quoted))
		require.NoError(t, err)
		require.Equal(t, map[string]string{"password": text}, module.options)
	})
}
