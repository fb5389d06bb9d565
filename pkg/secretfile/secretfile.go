// Package secretfile reads a token from a file, however an editor or a shell saved it.
package secretfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 64 << 10

// Read returns the one token in a file. It accepts a byte order mark, UTF-16 as
// PowerShell writes it, space and quotes around the token, and "Bearer" before
// it. No error repeats the file's contents.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		if len(path) > 20 && (strings.HasPrefix(path, "hg_") || strings.HasPrefix(path, "eyJ")) {
			return "", errors.New("that is a token, not a file: save it in a file, and give the file's path")
		}
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxSize+1), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return "", err
	}
	words := strings.Fields(strings.Trim(strings.TrimSpace(string(content)), `"'`))
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return "", fmt.Errorf("%s is empty", path)
	case len(content) > maxSize || len(words) > 1 || strings.ContainsFunc(words[0], func(r rune) bool { return r < '!' || r > '~' }):
		return "", fmt.Errorf("%s must hold one token on one line, and nothing else", path)
	}
	return words[0], nil
}
