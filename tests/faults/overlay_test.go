package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryBugStillFitsTheSource(t *testing.T) {
	_, err := editedSources(bugs)
	assert.NoError(t, err)
}

func TestABugThatNoLongerFitsIsAnError(t *testing.T) {
	moved := bugs[0]
	moved.old = "no such line"
	_, err := editedSources([]bug{moved})
	assert.ErrorContains(t, err, `has "no such line" 0 times`)
}
