package inspect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecordsArePrintableAndCutBetweenCharacters(t *testing.T) {
	assert.Nil(t, printable(nil))
	assert.Equal(t, new(""), printable([]byte{}))
	assert.Equal(t, new(`"\x00\xff\n"`), printable([]byte("\x00\xff\n")))
	assert.Equal(t, new(strings.Repeat("값", shownBytes/3)+"…"), printable([]byte(strings.Repeat("값", 1000))))
}
