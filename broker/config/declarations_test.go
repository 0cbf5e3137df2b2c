package config

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
)

// A slip in a tag would otherwise give a setting no type, or no bound, in silence.
func TestEveryDeclarationIsWhole(t *testing.T) {
	hangul := func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) })
	}
	for name, setting := range byName {
		require.NotZero(t, setting.Type, name)
		require.Positive(t, setting.Lab, name)
		require.True(t, setting.English != "" && !hangul(setting.English) && hangul(setting.Korean), name)
		if setting.Default != "" {
			require.NoError(t, setting.check(setting.Default), name)
		}
	}
	tag := regexp.MustCompile(`^(onTopic:"[a-z.]+" )?name:"[a-z.]+" type:"[a-z]+"( default:"[^"]+")?` +
		`( min:"-?\d+")?( max:"\d+")?( oneOf:"[^"]+")? lab:"\d+"( read:"by hand")?$`)
	tags := 0
	for _, fields := range []reflect.Type{reflect.TypeFor[Broker](), reflect.TypeFor[Topic]()} {
		for field := range fields.Fields() {
			if field.Tag != "" {
				require.Regexp(t, tag, field.Tag)
				tags++
			}
		}
	}
	require.Len(t, byName, tags, "a name is declared twice")
}
