package lifecycle

import (
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// startConfined starts a process as user (if not nil) that can never gain
// privileges, and that dies with the manager.
//
// Both properties belong to the thread that forks. So a thread is set aside for
// the life of the process and, never being unlocked, is discarded after it.
func startConfined(command *exec.Cmd, user *syscall.Credential) (wait func() error, err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Credential: user, Setpgid: true, Pdeathsig: syscall.SIGKILL}
	started, exited := make(chan error), make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if err == nil {
			err = command.Start()
		}
		if started <- err; err == nil {
			exited <- command.Wait()
		}
	}()
	return func() error { return <-exited }, <-started
}
