package haconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hearthgate/pkg/haconfig"
)

func TestYAMLIsReadAsTheOwnersEditorReadsIt(t *testing.T) {
	for text, want := range map[string]string{
		"z: on\na: 19:30:00\nd: 2026-12-25\nn:\nt: True":    `{"z":"on","a":"19:30:00","d":"2026-12-25","n":null,"t":true}`,
		"[1.50, 1e3, .5, +3, 0123, 0x1F, 1_000, .inf, '7']": `[1.50,1e3,0.5,3,"0123","0x1F","1_000",".inf","7"]`,
		"\ufeff---\r\n# note\r\na: |\r\n  x\r\n  y\r\n":     `{"a":"x\ny\n"}`,
		"a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\n1: c\n---":  `{"a":{"x":1,"y":2},"b":{"y":3,"x":1},"1":"c"}`,
		"{\t\"json\": \"\\ud83c\\udfe0\"}":                  `{"json":"🏠"}`,

		"a: {{ x }}":       "needs quotes",
		"a: 1\na: 2":       "line 2",
		"a: !include b":    "!include",
		"a: 1\n---\nb: 2":  "more than one",
		"# only a comment": "empty",
		"a: &a [*a]":       "too deep",
		"a: &a [1,1,1,1,1,1,1,1]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c]\n" +
			"e: &e [*d,*d,*d,*d,*d,*d,*d,*d]\nf: [*e,*e,*e,*e,*e,*e,*e,*e]": "too large",
	} {
		n, err := haconfig.ParseYAML(text)
		if !strings.ContainsAny(want[:1], "{[") {
			assert.ErrorContains(t, err, want, text)
		} else if assert.NoError(t, err, text) {
			assert.Equal(t, want, string(n.JSON()))
		}
	}
}
