package types

import (
	"encoding/hex"
	"strings"

	"github.com/ilk/ilk/internal/metadata"
)

// A grant is an attribute of one assembly that names another.
type grant struct {
	attribute string
	named     *Module
}

// befriends reports whether m lets code in other use its internals.
func (m *Module) befriends(other *Module) bool {
	return m == other || m.hasGrant(grant{"InternalsVisibleToAttribute", other})
}

// ignoresChecksTo reports whether code in m takes the right to use anything in other.
func (m *Module) ignoresChecksTo(other *Module) bool {
	return m.hasGrant(grant{"IgnoresAccessChecksToAttribute", other})
}

// hasGrant remembers only what it finds, since a dynamic assembly can gain attributes.
func (m *Module) hasGrant(g grant) bool {
	if _, known := m.grants.Load(g); known {
		return true
	}
	img := m.Image
	for rid := range img.CustomAttributes(metadata.MakeToken(metadata.TableAssembly, 1)).All() {
		if namespace, name := img.AttributeName(rid); name != g.attribute || namespace != compilerServices {
			continue
		}
		if text, _ := img.Arguments(img.CustomAttribute(rid)).SerString(); g.named.isNamedBy(text) {
			m.grants.Store(g, true)
			return true
		}
	}
	return false
}

// isNamedBy reports whether text, such as "Name, PublicKey=0024", has m's name and, if it has one, m's key.
func (m *Module) isNamedBy(text string) bool {
	name, properties, _ := strings.Cut(text, ",")
	assembly, _ := m.Image.Assembly()
	for property := range strings.SplitSeq(strings.ToLower(strings.Join(strings.Fields(properties), "")), ",") {
		if key, ok := strings.CutPrefix(property, "publickey="); ok && key != "null" && key != hex.EncodeToString(assembly.PublicKey) {
			return false
		}
	}
	return strings.EqualFold(strings.TrimSpace(name), m.Name)
}
