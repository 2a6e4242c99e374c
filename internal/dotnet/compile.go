package dotnet

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/ilk/ilk/internal/filecache"
)

// Compile compiles a .cs or .fs file for .NET 10, with optimizations, and returns the
// assembly's path. The assembly lies in a cache shared between processes: do not change it.
// The libraries are files that the SDK ships, such as "Newtonsoft.Json.dll".
func (s *SDK) Compile(source string, libraries ...string) (string, error) {
	r, err := s.netRecipe(source, libraries)
	if err != nil {
		return "", err
	}
	return s.compile(r, source)
}

// CompileLibrary is Compile for C# that has no Main.
func (s *SDK) CompileLibrary(source string) (string, error) {
	r, err := s.netRecipe(source, nil)
	if err != nil {
		return "", err
	}
	r.flags = append(r.flags, "-target:library")
	return s.compile(r, source)
}

// CompileWithPDB is Compile for C#, with a PDB that is "portable" or "embedded", and any other flags of csc.
func (s *SDK) CompileWithPDB(source, kind string, flags ...string) (string, error) {
	r, err := s.netRecipe(source, nil)
	if err != nil {
		return "", err
	}
	// The PDB holds the source's path, so the cache must go by that too.
	folder, err := filepath.Abs(filepath.Dir(source))
	if err != nil {
		return "", err
	}
	r.flags = append(append(r.flags, "-debug:"+kind, "-lib:"+folder), flags...)
	return s.compile(r, source)
}

// CompileAgainst is CompileLibrary for C# or F# that refers to the assembly with
// that name and image, which is not put beside the result.
func (s *SDK) CompileAgainst(source, name string, image []byte) (string, error) {
	r, err := s.netRecipe(source, nil)
	if err != nil {
		return "", err
	}
	reference, err := cached(image, name+".dll", func(path string) error { return os.WriteFile(path, image, 0o644) })
	if err != nil {
		return "", err
	}
	r.flags = append(r.flags, "-r:"+reference, map[string]string{".cs": "-target:library", ".fs": "--target:library"}[filepath.Ext(source)])
	return s.compile(r, source)
}

// CompilerArgs returns the compiler's assembly and the arguments with which Compile would write out.
func (s *SDK) CompilerArgs(source, out string) ([]string, error) {
	r, err := s.netRecipe(source, nil)
	return append([]string{r.compiler}, r.args(source, out)...), err
}

func (s *SDK) netRecipe(source string, libraries []string) (recipe, error) {
	refs := matches(lastMatch(s.Root, "packs", "Microsoft.NETCore.App.Ref", "10.*"), "ref", "net10.0", "*.dll")
	if len(refs) == 0 {
		return recipe{}, fmt.Errorf("the SDK in %s has no reference assemblies", s.Root)
	}
	return s.recipeFor(source, refs, libraries, "netcore")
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
	r, err := s.recipeFor(source, refs, nil, "mscorlib")
	if err != nil {
		return "", err
	}
	return s.compile(r, source)
}

// A recipe is everything but the source that decides what a compilation yields.
type recipe struct {
	compiler  string
	flags     []string
	libraries []string // copied beside the assembly
}

func (s *SDK) recipeFor(source string, refs, libraries []string, fsharpProfile string) (recipe, error) {
	var r recipe
	switch filepath.Ext(source) {
	case ".cs":
		r.compiler = filepath.Join(s.dir, "Roslyn", "bincore", "csc.dll")
		r.flags = []string{"-nologo", "-optimize+", "-unsafe", "-deterministic"}
	case ".fs":
		r.compiler = filepath.Join(s.dir, "FSharp", "fsc.dll")
		r.flags = []string{"--nologo", "--optimize+", "--tailcalls+", "--deterministic+", "--noframework", "--nocopyfsharpcore", "--targetprofile:" + fsharpProfile}
		r.flags = append(r.flags, "--compressmetadata-") // compressed bytes would depend on the runtime's zlib
		r.libraries = []string{filepath.Join(s.dir, "FSharp", "FSharp.Core.dll")}
	default:
		return r, fmt.Errorf("%s is neither C# nor F#", source)
	}
	for _, library := range libraries {
		r.libraries = append(r.libraries, filepath.Join(s.dir, library))
	}
	for _, ref := range append(refs, r.libraries...) {
		r.flags = append(r.flags, "-r:"+ref)
	}
	return r, nil
}

func (r recipe) args(source, out string) []string {
	outFlag := "-out:"
	if filepath.Ext(source) == ".fs" {
		outFlag = "--out:"
	}
	return append(r.flags, outFlag+out, source)
}

func (s *SDK) compile(r recipe, source string) (string, error) {
	text, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	name := withoutExt(filepath.Base(source)) + ".dll"
	return cached(fmt.Append(text, name, r, runtimeConfig), name, func(path string) error { return s.build(r, source, path) })
}

// cached returns the path of the named file that write makes from inputs.
func cached(inputs []byte, name string, write func(path string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir, err := filecache.Get(filepath.Join(cache, "ilk-compiled"), inputs, func(dir string) error { return write(filepath.Join(dir, name)) })
	return filepath.Join(dir, name), err
}

func (s *SDK) build(r recipe, source, assembly string) error {
	if out, err := s.Command(r.compiler, r.args(source, assembly)...).CombinedOutput(); err != nil {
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
