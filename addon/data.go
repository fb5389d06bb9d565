package addon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"hearthgate/pkg/control"
)

// serverID is the server's user and group. It needs no entry in /etc/passwd.
const serverID = 9584

// prepareData returns who the server is to run as. A manager that is not root has no choice.
func prepareData(dir string) (*syscall.Credential, error) {
	serverDir := filepath.Join(dir, control.ServerDir)
	err := os.MkdirAll(serverDir, 0o700)
	if os.Geteuid() != 0 {
		return nil, err
	}
	// A restore from a backup can change owners. The walk follows no link.
	return &syscall.Credential{Uid: serverID, Gid: serverID, Groups: []uint32{}}, errors.Join(err,
		os.Chmod(dir, 0o711), //nolint:gosec // the server may pass through, and not list
		filepath.WalkDir(serverDir, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, serverID, serverID)) //nolint:gosec // no server runs yet to swap a link in
		}))
}
