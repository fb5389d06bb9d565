package main

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hearthgate": main}) }

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"capture": capture},
	})
}

// capture FILE PATTERN NAME waits until the file matches, and sets the variable to the pattern's group.
func capture(script *testscript.TestScript, _ bool, arguments []string) {
	pattern := regexp.MustCompile(arguments[1])
	var content []byte
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		content, _ = os.ReadFile(script.MkAbs(arguments[0]))
		if match := pattern.FindSubmatch(content); match != nil {
			script.Setenv(arguments[2], string(match[1]))
			return
		}
	}
	script.Fatalf("%s never matched %s:\n%s", arguments[0], pattern, content)
}
