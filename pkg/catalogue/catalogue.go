// Package catalogue holds all the text that the owner sees on pages and in notifications, in English and German.
package catalogue

import (
	"maps"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"hearthgate/pkg/control"
)

// Language picks one column of the catalogue.
type Language int

// The languages.
const (
	English Language = iota
	German
)

var (
	tags    = []language.Tag{language.English, language.German}
	matcher = language.NewMatcher(tags)
)

// table holds, by key, English and then German.
type table = map[string][2]string

var entries = func() table {
	all := table{}
	for _, part := range []table{generalEntries, overviewEntries, guideEntries, irrigationEntries, energyEntries, diagnosticsEntries, approvalEntries, rightsEntries, activityEntries, signInEntries, doctorEntries} {
		maps.Copy(all, part)
	}
	return all
}()

// Match picks the language for an Accept-Language header or a language code.
func Match(preference string) Language {
	_, index := language.MatchStrings(matcher, preference)
	return Language(index)
}

// Code is the language's tag, such as "de".
func (l Language) Code() string { return tags[l].String() }

// Text gives an entry with its {1}, {2} and so on filled in. It panics for a key that does not exist.
func (l Language) Text(key string, args ...string) string {
	entry, found := entries[key]
	if !found {
		panic("the catalogue has no " + key)
	}
	var pairs []string
	for i, arg := range args {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", arg)
	}
	return strings.NewReplacer(pairs...).Replace(entry[l])
}

// Say gives a notice's text. The notice may come from another build, with a key that this one lacks.
func (l Language) Say(notice control.Notice) string {
	if _, found := entries[notice.Key]; !found {
		return notice.Text
	}
	return l.Text(notice.Key, notice.Args...)
}

// Notice makes a notice, which is also an error.
func Notice(key string, args ...string) control.Notice {
	return control.Notice{Key: key, Args: args, Text: English.Text(key, args...)}
}

// Explain gives a failure's heading, and what to do about it.
func (l Language) Explain(failure *control.Failure) (heading, advice string) {
	key := "failure." + string(failure.Kind)
	switch {
	case failure.Down:
		key = "failure.down"
	case failure.Kind != control.PackageFailure:
		key = "failure.start"
	}
	return l.Text(key), l.Text(key + ".advice")
}
