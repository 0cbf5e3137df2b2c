package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var prove = flag.Bool("prove", false, "build and run every exercise, untouched and solved")

// Exercises run from the root of the repository.
func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		panic(err)
	}
	m.Run()
}

func start(t *testing.T, index int) (attempt, *original, *strings.Builder) {
	var out strings.Builder
	function, err := findOriginal(catalog[index].symbol)
	require.NoError(t, err)
	return attempt{exercise: catalog[index], number: index + 1, folder: t.TempDir(), out: &out}, function, &out
}

func TestTheLearnersFileIsNeverOverwritten(t *testing.T) {
	for i := range catalog {
		a, function, _ := start(t, i)
		require.NoError(t, os.WriteFile(a.file(), []byte("an evening's work"), 0o600))
		require.NoError(t, a.hand(function, false))
		kept, err := os.ReadFile(a.file())
		require.NoError(t, err)
		require.Equal(t, "an evening's work", string(kept))
	}
}

// make test runs this by itself, after the other tests: it keeps both cores busy.
func TestEachFailsUntouchedAndPassesSolved(t *testing.T) {
	if !*prove {
		t.Skip("make test-exercises runs it")
	}
	for i, each := range catalog {
		t.Run(each.name, func(t *testing.T) {
			t.Parallel()
			a, function, out := start(t, i)
			require.ErrorIs(t, a.run(t.Context()), errNotYet)
			require.Contains(t, out.String(), "This first failure is expected")

			require.NoError(t, os.Remove(a.file()))
			require.NoError(t, a.hand(function, true))
			err := a.run(t.Context())
			require.NoError(t, err, out.String())
			require.Contains(t, out.String(), " 0 failed")
		})
	}
}
