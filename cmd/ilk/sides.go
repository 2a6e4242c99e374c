package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ilk/ilk/internal/listing/compare"
	"github.com/ilk/ilk/internal/listing/read"
)

// folderFilter says which files of a folder are read.
type folderFilter struct {
	recursive           bool
	extension, contains string
}

// input is a file to read, with the name that pairs it with another.
type input struct{ path, name string }

func (f folderFilter) sources(root string) (list []input, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (hidden || !f.recursive):
			return fs.SkipDir
		case hidden || !strings.HasSuffix(name, f.extension) || !strings.Contains(name, f.contains):
			return nil
		}
		path := filepath.Join(root, name)
		info, err := os.Stat(path) // through links
		if err == nil && info.Mode().IsRegular() {
			list = append(list, input{path, name})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	return list, nil
}

// readSides reads two files or two folders. Beside a file, a folder stands for
// its file of the same name, as in diff.
func readSides(paths [2]string, filter folderFilter) (sides [2][]*read.File, err error) {
	var isFolder [2]bool
	for i, path := range paths {
		info, err := os.Stat(path)
		isFolder[i] = path != "-" && err == nil && info.IsDir()
		if err != nil && path != "-" {
			return sides, err
		}
	}
	var sources [2][]input
	for i, path := range paths {
		switch {
		case !isFolder[i]:
			sources[i] = []input{{path: path}}
		case !isFolder[1-i]:
			sources[i] = []input{{path: filepath.Join(path, filepath.Base(paths[1-i]))}}
		default:
			if sources[i], err = filter.sources(path); err != nil {
				return sides, err
			}
		}
	}
	all := append(sources[0], sources[1]...)
	if len(all) == 0 {
		return sides, fmt.Errorf("neither %s nor %s has a file to compare", paths[0], paths[1])
	}
	files, errs := make([]*read.File, len(all)), make([]error, len(all))
	compare.Parallel(len(all), func(i int) { files[i], errs[i] = all[i].read() })
	n := len(sources[0])
	return [2][]*read.File{files[:n], files[n:]}, cmp.Or(errs...)
}

func (s input) read() (*read.File, error) {
	text, err := readText(s.path)
	if err != nil {
		return nil, err
	}
	f := read.Parse(s.path, text)
	f.Name = s.name
	if len(f.Listings) > 0 || strings.IndexByte(text, 0) < 0 {
		return f, nil
	}
	const problem = "not text: it is binary, or UTF-16 without a byte-order mark"
	if s.name == "" {
		return nil, fmt.Errorf("%s is %s", s.path, problem)
	}
	f = read.Parse(s.path, fmt.Sprintf("%s, with the SHA-256 digest %x\n", compare.Plural(len(text), "byte"), sha256.Sum256([]byte(text))))
	f.Name, f.Warnings = s.name, []read.Warning{{Path: s.path, Message: "compared by its digest, as it is " + problem}}
	return f, nil
}

func checkOneStdin(args []string) error {
	if len(args) == 2 && args[0] == "-" && args[1] == "-" {
		return errors.New("only one of BASE and NEW can be standard input")
	}
	return nil
}

// readViewed reads no, one or two files or folders.
func readViewed(paths []string) (sides [2][]*read.File, err error) {
	filter := folderFilter{recursive: true}
	switch len(paths) {
	case 0:
		return sides, nil
	case 2:
		return readSides([2]string(paths), filter)
	}
	sources := []input{{path: paths[0]}}
	if info, err := os.Stat(paths[0]); err == nil && info.IsDir() {
		if sources, err = filter.sources(paths[0]); err != nil {
			return sides, err
		}
		if len(sources) == 0 {
			return sides, fmt.Errorf("%s has no file to show", paths[0])
		}
	}
	for _, s := range sources {
		f, err := s.read()
		if err != nil {
			return sides, err
		}
		sides[0] = append(sides[0], f)
	}
	return sides, nil
}
