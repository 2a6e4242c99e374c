package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/ilk/ilk/internal/codecache"
	"github.com/ilk/ilk/internal/filecache"
	"github.com/ilk/ilk/internal/host"
)

// cacheVariable names the folder of the cache, or turns it off.
const cacheVariable = "ILK_CACHE"

var errCacheOff = errors.New("the cache is off")

func cacheDir() (string, error) {
	switch dir := os.Getenv(cacheVariable); dir {
	case "off":
		return "", errCacheOff
	case "":
		dir, err := os.UserCacheDir()
		return filepath.Join(dir, "ilk"), err
	default:
		return filepath.Abs(dir)
	}
}

func diskCache() (codecache.Disk, error) {
	dir, err := cacheDir()
	return codecache.DiskIn(dir), err
}

// useCache adds the user's cache, if there is one, to any that a packed program has.
// Such a program leaves nothing on its user's disk unless it is asked to.
func useCache(opts *host.Options) {
	disk, err := diskCache()
	if err == nil && (!isPacked() || os.Getenv(cacheVariable) != "") {
		opts.Cache.Stores = append(opts.Cache.Stores, disk)
	}
	opts.Cache.Settings = codecache.BuildID()
	if opts.Cache.Settings == "" || errors.Is(err, errCacheOff) {
		opts.Cache.Stores = nil
	}
}

func cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "cache",
		Short:   "Show the cache of compiled code",
		Example: "  ilk cache\n  ilk cache clear",
		Args:    cobra.NoArgs,
		RunE:    action(func([]string) error { return showCache() }),
	}
	command.AddCommand(&cobra.Command{
		Use:     "clear",
		Aliases: []string{"clean"},
		Short:   "Empty the cache",
		Args:    cobra.NoArgs,
		RunE:    action(func([]string) error { return clearCache() }),
	})
	return command
}

func showCache() error {
	disk, err := diskCache()
	if errors.Is(err, errCacheOff) {
		fmt.Printf("%v, by %s\n", err, cacheVariable)
		return nil
	} else if err != nil {
		return err
	}
	files, bytes := disk.Size()
	fmt.Printf("%s: %d files, %.1f of at most %d MiB\n", filepath.Dir(disk.Dir), files, float64(bytes)/(1<<20), disk.MaxBytes>>20)
	return nil
}

func clearCache() error {
	disk, err := diskCache()
	if err != nil {
		return err
	}
	return errors.Join(disk.Trim(0), filecache.Clear(programsIn(filepath.Dir(disk.Dir))))
}

// scratchCache, if set, is a folder that stands in for the user's cache until this process ends.
var scratchCache string

// programCache returns a folder for assemblies that are built from source.
func programCache() string {
	if dir, err := cacheDir(); err == nil && os.MkdirAll(programsIn(dir), 0o700) == nil && os.Chtimes(programsIn(dir), time.Now(), time.Now()) == nil {
		return programsIn(dir)
	}
	scratchCache = filepath.Join(os.TempDir(), "ilk-"+rand.Text())
	return scratchCache
}

// programsIn returns the part of a cache that holds the assemblies built from source.
func programsIn(cache string) string { return filepath.Join(cache, "programs") }
