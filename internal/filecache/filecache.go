// Package filecache keeps folders of built files in the user's cache, by the content of their inputs.
package filecache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// lifetime is how long an entry that nobody uses is kept.
const lifetime = 30 * 24 * time.Hour

// Get returns the folder that write fills for these inputs. The cache is a path within the user's cache folder.
func Get(cache string, inputs []byte, write func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for built files: %w", err)
	}
	key := sha256.Sum256(inputs)
	root = filepath.Join(root, cache)
	entry, now := filepath.Join(root, fmt.Sprintf("%x", key[:16])), time.Now()
	if exists(entry) {
		_ = os.Chtimes(entry, now, now) // a cache that is only read is never pruned
		return entry, nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	prune(root, now.Add(-lifetime))

	// An entry appears whole or not at all; of two racing builds, either may win.
	draft, err := os.MkdirTemp(root, "draft-")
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

func prune(root string, before time.Time) {
	entries, _ := os.ReadDir(root) // what is left only takes room
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
