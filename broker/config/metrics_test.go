package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAJMXPortIsAnsweredWithTheSettingToUse(t *testing.T) {
	for _, variable := range []string{"JMX_PORT", "KAFKA_JMX_PORT"} {
		cfg, warnings, err := Load("", []string{variable + "=9999"}, nil)
		require.NoError(t, err)
		assert.Empty(t, cfg.MetricsAddress)
		require.Len(t, warnings, 1)
		assert.Regexp(t, "^"+variable+" does nothing.*metrics.address=", warnings[0].String())

		cfg, warnings, err = Load("", []string{variable + "=9999", "KAFKA_METRICS_ADDRESS=:9404"}, nil)
		require.NoError(t, err)
		assert.Equal(t, ":9404", cfg.MetricsAddress)
		assert.Empty(t, warnings)
	}
}

func TestAMetricsAddressIsAHostAndAPort(t *testing.T) {
	for _, wrong := range []string{"9404", "http://localhost:9404", "localhost", "localhost:99999", "localhost:9404/metrics"} {
		_, _, err := Load("", nil, []string{"metrics.address=" + wrong})
		assert.ErrorContains(t, err, "such as 127.0.0.1:9404", wrong)
	}
}
