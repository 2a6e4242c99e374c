package sdk

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Diagnostic is an error or a warning of the compiler's.
type Diagnostic struct {
	File          string
	Line, Column  int
	Code, Message string
	Warning       bool
}

// A Runner runs one of the SDK's tools in the folder work, with nothing else but
// the SDK's Root to read. It returns what the tool wrote to its standard output.
type Runner func(tool string, args []string, work *os.Root) (output []byte, err error)

// Sources calls add for each file, with its path.
type Sources func(add func(name string, data []byte) error) error

// SourcesIn gives the .cs and .dll files of fsys, apart from what a project's build has left there.
func SourcesIn(fsys fs.FS) Sources {
	return func(add func(string, []byte) error) error {
		return fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
			switch kind := strings.ToLower(path.Ext(name)); {
			case err != nil:
				return err
			case entry.IsDir() && (name == "bin" || name == "obj"):
				return fs.SkipDir
			case entry.IsDir() || kind != ".cs" && kind != ".dll":
				return nil
			}
			data, err := fs.ReadFile(fsys, name)
			if err != nil {
				return err
			}
			return add(name, data)
		})
	}
}

// maxAssemblyBytes bounds what is read back from a compiler, which its input may have subverted.
const maxAssemblyBytes = 256 << 20

// ownFile holds what a project would add to the sources.
const ownFile = "ilk.g.cs"

var (
	declaresMain = regexp.MustCompile(`\bMain\s*\(`)
	diagnostic   = regexp.MustCompile(`(?m)^(?:(?:\./)?(.*?)\((\d+),(\d+)\): )?(error|warning) ([A-Z]+\d+): (.*?)\r?$`)
)

// CompileSources compiles the .cs files into one assembly, which refers to the .dll files.
// The error is ErrBuild if the diagnostics say what is wrong.
func (s *SDK) CompileSources(sources Sources, run Runner) (assembly []byte, diagnostics []Diagnostic, err error) {
	dir, err := os.MkdirTemp("", "ilk-compile-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	work, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer work.Close()
	c := &compilation{work: work}
	if err = c.copySources(sources); err != nil {
		return nil, nil, err
	}
	if err = c.addOptions(s); err != nil {
		return nil, nil, err
	}
	tool, hasMain := filepath.Join(s.Dir, compiler), declaresMain.Match(c.text)
	diagnostics, err = c.run(tool, run, hasMain)
	if hasMain && slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Code == "CS5001" }) { // it was no entry point
		diagnostics, err = c.run(tool, run, false)
	}
	if err == nil {
		assembly, err = readOutput(work, c.output)
	}
	return assembly, diagnostics, err
}

type compilation struct {
	work   *os.Root
	args   []string
	text   []byte // of all the sources
	output string
}

func (c *compilation) copySources(each Sources) error {
	identity, sources := sha256.New(), 0
	err := each(func(name string, data []byte) error {
		if strings.ContainsAny(name, "\"\\*?\r\n") || name == ownFile {
			return fmt.Errorf("cannot compile a file with the name %q", name)
		}
		fmt.Fprintf(identity, "%q %d %s", name, len(data), data)
		arg := `"./` + name + `"`
		if strings.EqualFold(path.Ext(name), ".dll") {
			arg = "-reference:" + arg
		} else {
			c.text, sources = append(c.text, decode(data)...), sources+1
		}
		c.args = append(c.args, arg)
		return errors.Join(c.work.MkdirAll(path.Dir(name), 0o700), c.work.WriteFile(name, data, 0o600))
	})
	if err == nil && sources == 0 {
		err = errors.New("there is no .cs file to compile")
	}
	// The name differs with the content, since a runtime can have only one assembly of a name.
	c.output = fmt.Sprintf("Source.%x.dll", identity.Sum(nil)[:8])
	return err
}

func (c *compilation) addOptions(s *SDK) error {
	references, err := s.references(&console, c.text)
	c.args = slices.Concat(compilerFlags, references, c.args, []string{
		ownFile, "-out:" + c.output, "-optimize", "-unsafe", "-debug:embedded", "-preferreduilang:en", `-pathmap:"` + c.work.Name() + `=."`,
	})
	return err
}

// run always makes a program, since only that may have top-level statements. Those win over the Main that it adds.
func (c *compilation) run(tool string, run Runner, hasMain bool) (list []Diagnostic, err error) {
	own := console.prelude()
	if !hasMain {
		own = append(own, `file static class NoMain { static void Main() => throw new global::System.EntryPointNotFoundException("The source has no Main."); }`...)
	}
	if err = c.work.WriteFile(ownFile, own, 0o600); err != nil {
		return nil, err
	}
	output, err := run(tool, c.args, c.work)
	for _, match := range diagnostic.FindAllStringSubmatch(string(output), -1) {
		d := Diagnostic{File: match[1], Warning: match[4] == "warning", Code: match[5], Message: match[6]}
		d.Line, _ = strconv.Atoi(match[2]) // zero if there is none
		d.Column, _ = strconv.Atoi(match[3])
		if d.File != ownFile || !d.Warning {
			list = append(list, d)
		}
	}
	if errors.Is(err, ErrBuild) && !slices.ContainsFunc(list, func(d Diagnostic) bool { return !d.Warning }) {
		err = fmt.Errorf("the compiler failed: %.500s", bytes.TrimSpace(output))
	}
	return list, err
}

func readOutput(work *os.Root, name string) ([]byte, error) {
	info, err := work.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxAssemblyBytes {
		return nil, fmt.Errorf("the compiler wrote no %s of at most %d MiB", name, maxAssemblyBytes>>20)
	}
	return work.ReadFile(name)
}
