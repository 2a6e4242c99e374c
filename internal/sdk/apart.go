package sdk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ilk/ilk/internal/filecache"
)

// A Confiner runs a tool in a scratch folder, with nothing else but the SDK's Root to read.
type Confiner func(tool string, args []string, scratch string) error

var errNeedsMSBuild = errors.New("only MSBuild can build it, which cannot be isolated: build it where it can do no harm, and run the assembly")

// BuildApart builds a C# file that may be hostile. The compiler sees only a copy of
// its text, and what it writes is kept where no ordinary build will look.
func (s *SDK) BuildApart(path string, confine Confiner) (*Built, error) {
	if !isSource(path) {
		return nil, fmt.Errorf("%s: %w", path, errNeedsMSBuild)
	}
	name, text, err := readSource(path)
	if err != nil {
		return nil, err
	}
	kind := kindOf(directivesIn(text))
	if kind == nil {
		return nil, fmt.Errorf("%s has a #: directive, so %w", path, errNeedsMSBuild)
	}
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	dir, err := filecache.Get(s.Cache, fmt.Appendf(nil, "\x00apart %q %q %s", s.Dir, name, text), func(dir string) error {
		scratch, err := os.MkdirTemp("", "ilk-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		run := func(tool string, args ...string) error {
			return confine(filepath.Join(s.Dir, tool), append(args, `-pathmap:"`+scratch+`=/app"`), scratch)
		}
		err = os.WriteFile(filepath.Join(scratch, name), text, 0o600)
		if err == nil {
			err = s.compile(kind, name, text, filepath.Join(scratch, stem), run)
		}
		if err != nil {
			return err
		}
		return errors.Join(copyOut(scratch, dir, stem+".dll", stem+".pdb"), os.WriteFile(filepath.Join(dir, stem+configSuffix), kind.runtimeConfig(), 0o644))
	})
	return &Built{Assembly: filepath.Join(dir, stem+".dll")}, err
}

func isSource(path string) bool {
	return path == standardInput || strings.EqualFold(filepath.Ext(path), ".cs") || isScript(path)
}

func readSource(path string) (name string, text []byte, err error) {
	if path == standardInput {
		text, err = io.ReadAll(os.Stdin)
		return "app.cs", text, err
	}
	text, err = os.ReadFile(path)
	return filepath.Base(path), text, err
}

func copyOut(scratch, dir string, names ...string) error {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		data, err := readOutput(root, name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
