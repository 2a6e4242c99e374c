package isolate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/confine"
	"github.com/ilk/ilk/internal/corelib/posix"
	"github.com/ilk/ilk/internal/inprocess"
)

func checkGrants(opts inprocess.Options) error {
	switch {
	case opts.System.Processes != nil:
		return errors.New("the programs that it started would not be confined")
	case opts.Linker != nil:
		return errors.New("it cannot load native libraries")
	}
	mounts, _ := opts.System.Files.(posix.Mounts)
	return errors.Join(checkCacheIsApart(storeOf(opts.Host), mounts), checkReadOnlyIsApart(mounts))
}

func grantsOf(system posix.System) confine.Grants {
	return confine.Grants{Locks: system.Files != nil, Network: system.Network != nil}
}

// checkCacheIsApart refuses a grant by which the guest could leave code for others to run.
func checkCacheIsApart(store codecache.Store, mounts posix.Mounts) error {
	disk, onDisk := store.(codecache.Disk)
	if !onDisk || len(mounts) == 0 {
		return nil
	}
	_ = os.MkdirAll(disk.Dir, 0o700) // if it cannot be made, there is nothing to resolve
	resolved, _ := filepath.EvalSymlinks(disk.Dir)
	return checkApart(mounts, "the code cache "+disk.Dir, disk.Dir, resolved)
}

// checkReadOnlyIsApart refuses a read-only directory below a writable one, where a link or a rename would give it another name.
func checkReadOnlyIsApart(mounts posix.Mounts) error {
	for at, root := range mounts.ReadOnly() {
		name := posix.RealName(root)
		if name == "" {
			return fmt.Errorf("/proc does not tell where the directory %s is", at)
		}
		if name == filepath.Dir(name) {
			continue
		}
		if err := checkApart(mounts, "the read-only "+at, filepath.Dir(name)); err != nil {
			return err
		}
	}
	return nil
}

// checkApart fails if any of the host's names lies in a writable directory.
func checkApart(mounts posix.Mounts, what string, names ...string) error {
	for at, root := range mounts.Writable() {
		granted, err := root.Stat(".")
		if err != nil {
			return err
		}
		for _, name := range names {
			if name != "" && liesIn(name, granted) {
				return fmt.Errorf("the directory %s is writable, and holds %s", at, what)
			}
		}
	}
	return nil
}

func liesIn(name string, dir os.FileInfo) bool {
	info, err := os.Stat(name)
	return err == nil && os.SameFile(info, dir) || name != filepath.Dir(name) && liesIn(filepath.Dir(name), dir)
}
