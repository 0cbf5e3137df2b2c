package live

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"glassbroker/internal/korean"
)

func TestEveryRoutineKindIsStillLogged(t *testing.T) {
	for _, kind := range routine {
		_, found := korean.ChapterOf(kind)
		assert.True(t, found || kind == "library", "nothing logs %q any more", kind)
	}
}
