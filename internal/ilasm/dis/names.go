package dis

import (
	"strings"
	"sync"

	"github.com/ilk/ilk/internal/cil"
)

// keywords holds the words that any IL assembler reserves, other than instruction names.
var keywords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		abstract aggressiveinlining aggressiveoptimization algorithm alignment amd64 ansi any arm arm64 array as
		assembly assert async at auto autochar beforefieldinit bestfit blob blob_object bool boxed bstr
		byreflike bytearray byvalstr callconv callmostderived carray catch cdecl cf char charmaperror cil class
		clsid compilercontrolled const constraint currency custom date decimal default demand deny disablejitoptimizer
		enablejittracking enum error explicit extended extends extern false famandassem family famorassem fastcall fault field
		filetime filter final finally fixed flags float float32 float64 forwarder forwardref fromunmanaged
		fullorigin handler hidebysig hresult ia64 idispatch iidparam il illegal implements implicitcom implicitres import in
		inf inheritcheck init initonly instance int int16 int32 int64 int8 interface internalcall is iunknown lasterr
		lcid legacy library linkcheck literal lpstr lpstruct lptstr lpvoid lpwstr managed marshal mdtoken method
		modopt modreq nan native nested newslot noappdomain noinlining nomachine nomangle nometadata
		noncasdemand noncasinheritance noncaslinkdemand nooptimization noplatform noprocess not_in_gc_heap notremotable notserialized null
		nullref object objectref off on opt optil out permitonly pinned pinvokeimpl prejitdeny prejitgrant
		preservesig private privatescope property protected public readonly record refany reqmin reqopt reqrefuse reqsecobj
		request retainappdomain retargetable rtspecialname runtime safearray sealed sequential serializable
		special specialname static stdcall storage stored_object stream streamed_object strict string struct
		synchronized syschar sysstring tbstr thiscall tls to true type typedref uint uint16 uint32 uint64
		uint8 unicode unmanaged unmanagedexp unsigned unused userdefined value valuetype vararg variant vbbyrefstr vector
		virtual void wchar winapi windowsruntime with x86`) {
		set[word] = true
	}
	return set
})

// isIdentifier reports whether name can be written without quotes.
func isIdentifier(name string) bool {
	for i := range len(name) {
		switch c := name[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_':
		case i > 0 && ('0' <= c && c <= '9' || c == '`' || c == '$' || c == '@'):
		default:
			return false
		}
	}
	_, isOpcode := cil.ByName(name)
	_, isPrefix := cil.ByName(name + ".")
	return name != "" && !isOpcode && !isPrefix && !keywords()[name]
}

// simpleName returns a name that is one identifier, in quotes if it needs them.
func simpleName(name string) string {
	if isIdentifier(name) {
		return name
	}
	return quote(name, '\'')
}

// dottedName is simpleName for places that take identifiers joined by dots.
func dottedName(name string) string {
	for part := range strings.SplitSeq(name, ".") {
		if !isIdentifier(part) {
			return quote(name, '\'')
		}
	}
	if _, isOpcode := cil.ByName(name); isOpcode {
		return quote(name, '\'')
	}
	return name
}

func methodName(name string) string {
	if name == ".ctor" || name == ".cctor" {
		return name
	}
	return dottedName(name)
}

func typeName(namespace, name string) string {
	if namespace == "" {
		return dottedName(name)
	}
	return dottedName(namespace + "." + name)
}
