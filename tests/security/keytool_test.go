//go:build external

package security

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"glassbroker/tests/harness"
)

func TestTheStoresThatJavaMakes(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"JKS", "PKCS12"} {
		keys, trusted := filepath.Join(t.TempDir(), "keys"), filepath.Join(t.TempDir(), "trusted")
		keytool := func(input, store, arguments string) string {
			common := []string{"-keystore", store, "-storetype", format, "-storepass", secret, "-alias", "Node"}
			return harness.Run(t, input, "keytool", append(strings.Fields(arguments), common...)...)
		}
		keytool("", keys, "-genkeypair -keyalg RSA -keysize 2048 -dname CN=node -ext SAN=IP:127.0.0.1 -keypass "+secret)
		keytool(keytool("", keys, "-exportcert -rfc"), trusted, "-importcert -noprompt")
		require.NoError(t, shakeHands(t, "ssl.keystore.location="+keys, "ssl.keystore.password="+secret,
			"ssl.truststore.location="+trusted, "ssl.truststore.password="+secret), format)
	}
}
