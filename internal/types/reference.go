package types

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// follow returns the assembly that a reference of m leads to by its name and
// version alone, or nil if there is none or the program has a say.
func (l *Loader) follow(m *Module, ref metadata.AssemblyRef) *Module {
	if strings.EqualFold(ref.Name, l.Core.Name) {
		return l.Core
	}
	if l.config.MustAsk != nil && l.config.MustAsk(m) {
		return nil
	}
	if target := l.find(ref.Name); target != nil && target.Satisfies(ref.Version) {
		return target
	}
	return nil
}

// Satisfies reports whether m is new enough for a request. The core library always is.
func (m *Module) Satisfies(wanted metadata.Version) bool {
	const unspecified = 0xFFFF // and so are the parts after it
	assembly, _ := m.Image.Assembly()
	has, wants := versionParts(assembly.Version), versionParts(wanted)
	if end := slices.Index(wants, unspecified); end >= 0 {
		wants = wants[:end]
	}
	return m == m.Loader.Core || slices.Compare(has, wants) >= 0
}

func versionParts(v metadata.Version) []uint16 {
	return []uint16{v.Major, v.Minor, v.Build, v.Revision}
}
