package filecache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEntriesAreBuiltOnceAndDroppedWhenUnused(t *testing.T) {
	root, builds := t.TempDir(), 0
	get := func(inputs string, age time.Duration) string {
		t.Helper()
		dir, err := Get(root, []byte(inputs), func(string) error { builds++; return nil })
		if err = errors.Join(err, os.Chtimes(dir, time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
		return dir
	}

	recent, stale := get("recent", lifetime/2), get("stale", 2*lifetime)
	if again := get("recent", lifetime/2); again != recent || builds != 2 {
		t.Errorf("the same inputs gave %s after %d builds, want %s after 2", again, builds, recent)
	}
	failure := errors.New("does not compile")
	for range 2 {
		if _, err := Get(root, nil, func(string) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("a failed build gave %v", err)
		}
	}
	if exists(stale) || !exists(recent) {
		t.Errorf("the stale entry exists: %v; the recent one: %v", exists(stale), exists(recent))
	}
}

func TestClearLeavesTheUsersOwnFiles(t *testing.T) {
	root := t.TempDir()
	folder, file := filepath.Join(root, "d41d8cd98f00b204e9800998ecf8427e"), filepath.Join(root, "notes"+entrySuffix)
	entry, err := Get(root, nil, func(string) error { return nil })
	if err = errors.Join(err, os.Mkdir(folder, 0o700), os.WriteFile(file, nil, 0o600), Clear(root)); err != nil {
		t.Fatal(err)
	}
	if exists(entry) || !exists(folder) || !exists(file) {
		t.Errorf("the entry exists: %v; the user's folder: %v; their file: %v", exists(entry), exists(folder), exists(file))
	}
}
