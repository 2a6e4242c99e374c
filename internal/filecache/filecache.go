// Package filecache keeps folders of built files, by the content of their inputs.
package filecache

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// lifetime is how long an entry that nobody uses is kept.
const lifetime = 30 * 24 * time.Hour

// No other program's folders are named so. Those that are get removed without a look inside.
const entrySuffix, draftPrefix = ".ilkbuilt", ".ilk-draft-"

// Get returns the folder under root that write fills for these inputs.
func Get(root string, inputs []byte, write func(dir string) error) (string, error) {
	key := sha256.Sum256(inputs)
	entry, now := filepath.Join(root, hex.EncodeToString(key[:16])+entrySuffix), time.Now()
	if exists(entry) {
		_ = os.Chtimes(entry, now, now) // a cache that is only read is never pruned
		return entry, nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	_ = prune(root, now.Add(-lifetime)) // what is left only takes room

	// An entry appears whole or not at all; of two racing builds, either may win.
	draft, err := os.MkdirTemp(root, draftPrefix)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := write(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, entry); err != nil && !exists(entry) {
		return "", err
	}
	return entry, nil
}

// Clear removes every entry.
func Clear(root string) error { return prune(root, time.Now().Add(lifetime)) }

func prune(root string, before time.Time) (err error) {
	entries, _ := os.ReadDir(root) // a folder that is not there is empty
	for _, entry := range entries {
		ours := strings.HasSuffix(entry.Name(), entrySuffix) || strings.HasPrefix(entry.Name(), draftPrefix)
		if info, gone := entry.Info(); ours && entry.IsDir() && gone == nil && info.ModTime().Before(before) {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(root, entry.Name())))
		}
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
