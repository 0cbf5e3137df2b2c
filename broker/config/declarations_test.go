package config

import (
	"cmp"
	"maps"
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
	all := maps.Clone(byName)
	for _, setting := range allTopicSettings {
		all[cmp.Or(setting.Name, setting.OnTopic)] = setting.Setting
	}
	require.Len(t, byTopicName, len(allTopicSettings), "a topic's name is declared twice")
	for name, setting := range all {
		_, isIdle := idleByName[name]
		require.NotZero(t, setting.Type, name)
		require.Equal(t, !isIdle, setting.Lab > 0, name)
		require.True(t, setting.English != "" && !hangul(setting.English) && hangul(setting.Korean), name)
		if setting.Default != "" {
			require.NoError(t, setting.check(setting.Default), name)
		}
	}
	tag := regexp.MustCompile(`^(onTopic:"[a-z4.]+" )?(name:"[a-z4.]+" )?type:"[a-z]+"( default:"[^"]+")?` +
		`( min:"-?\d+")?( max:"\d+")?( oneOf:"[^"]+")?( lab:"\d+")?( read:"by hand")?( dynamic:"true")?$`)
	tags := 0
	for _, fields := range []reflect.Type{reflect.TypeFor[Broker](), reflect.TypeFor[Topic](), reflect.TypeFor[idle](), reflect.TypeFor[security]()} {
		for field := range fields.Fields() {
			if field.Tag != "" {
				require.Regexp(t, tag, field.Tag)
				tags++
			}
		}
	}
	require.Len(t, all, tags, "a name is declared twice")
}
