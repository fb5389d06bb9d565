package catalogue

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hearthgate/pkg/control"
)

func TestEachEntryIsInBothLanguagesWithTheSameArguments(t *testing.T) {
	argument := regexp.MustCompile(`\{\d\}`)
	for key, entry := range entries {
		assert.True(t, entry[English] != "" && entry[German] != "", key)
		assert.NotRegexp(t, `%[sdvq]`, entry[English]+entry[German], "%s: an argument is {1}", key)
		assert.ElementsMatch(t, argument.FindAllString(entry[English], -1), argument.FindAllString(entry[German], -1), key)
	}
}

// A key that is missing would otherwise show only on the rare page that uses it.
func TestEachKeyInTheSourceExists(t *testing.T) {
	use := regexp.MustCompile(`(?:\.Text[ (]|Notice\()"([a-z_]+\.[a-z_.]+)"`)
	root, uses := os.DirFS("../.."), 0
	require.NoError(t, fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, ".html") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		for _, match := range use.FindAllSubmatch(source, -1) {
			uses++
			assert.NotEmpty(t, entries[string(match[1])][English], "%s in %s", match[1], path)
		}
		return err
	}))
	assert.Greater(t, uses, len(entries)/2)
}

func TestLanguagesAndNoticesFromOtherBuilds(t *testing.T) {
	for preference, want := range map[string]Language{"de-CH,de;q=0.9,en;q=0.8": German, "de": German, "fr,en;q=0.5": English, "ja": English, "": English} {
		assert.Equal(t, want, Match(preference), preference)
	}
	assert.Equal(t, "Version {2} ist abgestürzt: x", German.Say(Notice("start.crashed", "{2}", "x")))
	assert.Equal(t, "As sent.", German.Say(control.Notice{Key: "later", Text: "As sent."}))
}
