package events

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatCouldForgeALineIsQuoted(t *testing.T) {
	for _, plain := range []string{"a  b", "주문\u3000완료", "👩\u200d💻"} {
		assert.Equal(t, plain, Text(plain))
	}
	for text, quoted := range map[string]string{"a\nb": `"a\nb"`, "\x1b[2J": `"\x1b[2J"`, "\u202eab": `"\u202eab"`, "\xff": `"\xff"`} {
		assert.Equal(t, quoted, Text(text))
	}
}
