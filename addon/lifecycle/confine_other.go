//go:build !linux

package lifecycle

import (
	"os/exec"
	"syscall"
)

// startConfined only changes user here. Add-ons run on Linux; this lets the rest be built and tested elsewhere.
func startConfined(command *exec.Cmd, user *syscall.Credential) (wait func() error, err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Credential: user, Setpgid: true}
	return command.Wait, command.Start()
}
