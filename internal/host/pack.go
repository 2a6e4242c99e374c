package host

import (
	"archive/zip"
	"encoding/json"
	"io"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/types"
)

// A packed program is a zip archive, after any other bytes. Its assemblies all
// lie at its top, and its comment is packMark and then the main one's file name.
const packMark = "ilk-pack 1 "

// Pack writes, at the given offset of a file, the program and every assembly
// that it can reach, or that include names.
func (p *Program) Pack(w io.Writer, offset int64, include []string) (err error) {
	defer types.Catch(&err)
	if _, err := p.EntryPoint(); err != nil {
		return err
	}
	loader := p.Runtime.Loader
	for _, name := range include {
		loader.Load(name)
	}
	for done := 0; done < len(loader.Modules()); {
		for _, m := range loader.Modules()[done:] {
			loadReferences(m)
			done++
		}
	}

	var config runtimeConfig
	config.RuntimeOptions.ConfigProperties = p.config.RuntimeOptions.ConfigProperties
	properties, err := json.Marshal(config)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.SetOffset(offset)
	err = store(archive, p.Module.Name+".runtimeconfig.json", properties)
	for _, m := range loader.Modules() {
		if err == nil && (m != loader.Core || !p.usesBuiltin()) {
			err = store(archive, m.Name+".dll", m.Image.Data)
		}
	}
	if err == nil {
		err = archive.SetComment(packMark + p.Module.Name + ".dll")
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// loadReferences loads the assemblies that define the types that m names. A
// facade's other targets stay out. So does one that is missing, which fails
// only the code that needs it, as it would unpacked.
func loadReferences(m *types.Module) {
	for rid := range m.Image.AllRows(metadata.TableTypeRef).All() {
		func() {
			var missing error
			defer types.Catch(&missing)
			m.Type(metadata.MakeToken(metadata.TableTypeRef, rid), types.Context{})
		}()
	}
}

// store does not compress, which would cost at every start.
func store(archive *zip.Writer, name string, data []byte) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Unpack reports whether the file at path ends in a packed program and, if so,
// how to open it. The file then stays open.
func Unpack(path string) (main File, opts Options, ok bool) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return main, opts, false
	}
	name, ok := strings.CutPrefix(archive.Comment, packMark)
	if !ok {
		archive.Close()
		return main, opts, false
	}
	if opts.Framework = Builtin; (File{archive, coreFile}).exists() {
		opts.FrameworkFS = archive
	}
	return File{archive, name}, opts, true
}
