package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// KeyFileName is the name, in the data directory, of the key for what the database holds encrypted.
const KeyFileName = "hearthgate.key"

const keySize = 32

// Vault encrypts what may hold secrets. Its key is a file of its own, so the database alone gives none away.
type Vault struct {
	aead    cipher.AEAD
	hashKey []byte
}

// OpenVault reads the key in dir, and makes one if there is none. Only the server, which holds the lock, may call it.
func OpenVault(dir string) (*Vault, error) {
	path := filepath.Join(dir, KeyFileName)
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key = make([]byte, keySize)
		_, _ = rand.Read(key) // it never fails
		err = writeWhole(path, key)
	}
	if err != nil {
		return nil, fmt.Errorf("open the key: %w", err)
	}
	if len(key) != keySize {
		return nil, fmt.Errorf("%s is damaged: restore it from a backup, or delete it and lose the means to undo earlier edits", path)
	}
	keys, err := hkdf.Key(sha256.New, key, nil, "hearthgate vault", 2*keySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Vault{aead: aead, hashKey: keys[keySize:]}, err
}

// writeWhole leaves either no file or all of it.
func writeWhole(path string, content []byte) error {
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Seal encrypts.
func (v *Vault) Seal(plain []byte) []byte {
	return v.aead.Seal(nil, nil, plain, nil) //nolint:gosec // this AEAD draws its own nonce
}

// Open decrypts.
func (v *Vault) Open(sealed []byte) ([]byte, error) { return v.aead.Open(nil, nil, sealed, nil) }

// Hash is keyed, so that it does not help to guess a short secret in what it is a hash of.
func (v *Vault) Hash(content []byte) []byte {
	mac := hmac.New(sha256.New, v.hashKey)
	mac.Write(content)
	return mac.Sum(nil)
}
