package dotnet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Compile compiles a .cs or .fs file for .NET 10, with optimizations, and returns the
// assembly's path. The assembly lies in a cache shared between processes: do not change it.
func (s *SDK) Compile(source string) (string, error) {
	refs := matches(lastMatch(s.Root, "packs", "Microsoft.NETCore.App.Ref", "10.*"), "ref", "net10.0", "*.dll")
	if len(refs) == 0 {
		return "", fmt.Errorf("the SDK in %s has no reference assemblies", s.Root)
	}
	return s.compile(source, refs, "netcore")
}

// CompileForMono is Compile against the class library of the mono on PATH.
func (s *SDK) CompileForMono(source string) (string, error) {
	mono, err := exec.LookPath("mono")
	if err == nil {
		mono, err = filepath.EvalSymlinks(mono)
	}
	if err != nil {
		return "", err
	}
	var refs []string
	for _, name := range []string{"mscorlib", "System", "System.Core", "System.Numerics", "Facades/netstandard"} {
		refs = append(refs, filepath.Join(filepath.Dir(mono), "..", "lib", "mono", "4.5", name+".dll"))
	}
	return s.compile(source, refs, "mscorlib")
}

// A recipe is everything but the source that decides what a compilation yields.
type recipe struct {
	compiler  string
	flags     []string
	libraries []string // copied beside the assembly
}

func (s *SDK) recipeFor(source string, refs []string, fsharpProfile string) (recipe, error) {
	var r recipe
	switch filepath.Ext(source) {
	case ".cs":
		r.compiler = filepath.Join(s.dir, "Roslyn", "bincore", "csc.dll")
		r.flags = []string{"-nologo", "-optimize+", "-unsafe", "-deterministic"}
	case ".fs":
		r.compiler = filepath.Join(s.dir, "FSharp", "fsc.dll")
		r.flags = []string{"--nologo", "--optimize+", "--tailcalls+", "--deterministic+", "--noframework", "--nocopyfsharpcore", "--targetprofile:" + fsharpProfile}
		r.libraries = []string{filepath.Join(s.dir, "FSharp", "FSharp.Core.dll")}
	default:
		return r, fmt.Errorf("%s is neither C# nor F#", source)
	}
	for _, ref := range append(refs, r.libraries...) {
		r.flags = append(r.flags, "-r:"+ref)
	}
	return r, nil
}

func (s *SDK) compile(source string, refs []string, fsharpProfile string) (string, error) {
	r, err := s.recipeFor(source, refs, fsharpProfile)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	name := withoutExt(filepath.Base(source)) + ".dll"
	key := sha256.Sum256(fmt.Append(text, name, r, runtimeConfig))
	entry := filepath.Join(cache, fmt.Sprintf("%x", key[:16]))
	assembly := filepath.Join(entry, name)
	if exists(assembly) {
		return assembly, nil
	}

	// An entry appears whole or not at all; of two racing builds, either may win.
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := s.build(r, source, filepath.Join(draft, name)); err != nil {
		return "", err
	}
	if err := os.Rename(draft, entry); err != nil && !exists(assembly) {
		return "", err
	}
	return assembly, nil
}

func (s *SDK) build(r recipe, source, assembly string) error {
	outFlag := "-out:"
	if filepath.Ext(source) == ".fs" {
		outFlag = "--out:"
	}
	if out, err := s.Command(r.compiler, append(r.flags, outFlag+assembly, source)...).CombinedOutput(); err != nil {
		return fmt.Errorf("compiling %s: %w\n%s", source, err, out)
	}
	for _, library := range r.libraries {
		data, err := os.ReadFile(library)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(filepath.Dir(assembly), filepath.Base(library)), data, 0o644); err != nil {
			return err
		}
	}
	return WriteRuntimeConfig(assembly)
}

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "ilk-compiled")
	return dir, os.MkdirAll(dir, 0o755)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}
