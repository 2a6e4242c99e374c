package ilasm

import (
	"github.com/ilk/ilk/internal/cil"
	"github.com/ilk/ilk/internal/metadata"
)

// A module is everything that one file declares.
type module struct {
	name       string
	attributes []attribute
	assembly   *assembly
	externs    []*assembly
	moduleRefs []string
	files      []*file
	exports    []*export
	resources  []*resource
	classes    []*class // <Module> first, and each class before those nested in it
	entryPoint *method
	names      map[nameKey]*typeName

	// Attributes that name their owner: .custom (owner) ...
	ownedAttributes []ownedAttribute

	permissionSets []permissionSet

	data         []byte
	dataLabels   map[string]uint32
	dataPointers []dataPointer
}

// An ident is a name and where it was written.
type ident struct {
	name string
	pos  position
}

// An assembly is the module's own assembly, or a reference to another.
type assembly struct {
	name, alias, culture string
	flags                metadata.AssemblyFlags
	version              [4]uint32
	hashAlgorithm        uint32
	key, hash            []byte
	attributes           []attribute
}

type file struct {
	name       string
	flags      uint32
	hash       []byte
	attributes []attribute
}

// A home is the other file or assembly that holds an exported type or a resource.
type home struct{ file, assembly ident }

// A resource has data of its own, or a home.
type resource struct {
	home
	name          string
	flags, offset uint32
	data          []byte
	attributes    []attribute
}

// An export is a .class extern. It has a home, or is nested in another export.
type export struct {
	ident
	flags     metadata.TypeFlags
	typeDefID uint32
	home
	enclosing  ident
	attributes []attribute
}

// A dataPointer is an item &(label) in the data.
type dataPointer struct {
	at    uint32
	label ident
}

type scopeKind uint8

const (
	scopeNone     scopeKind = iota
	scopeAssembly           // [name]
	scopeModule             // [.module name]
	scopeExported           // [*]
)

type nameKey struct {
	enclosing *typeName
	scope     string
	name      string // with its namespace; empty for a bare [.module name]
	kind      scopeKind
}

// A typeName is a way to name a class. There is one for each spelling, however often it is used.
type typeName struct {
	nameKey
	pos                  position // of its first use
	class                *class   // the declaration with this very spelling
	asClass, asValueType typeExpr
	depth                int

	// Set by the emitter.
	token      metadata.Token
	classified bool                 // whether primitive is known
	primitive  metadata.ElementType // what signatures write in place of the name, or 0
}

func (n *typeName) String() string {
	if n.enclosing != nil {
		return n.enclosing.String() + "/" + n.name
	}
	return n.name
}

// A typeExpr is a type as a signature holds it.
type typeExpr struct {
	elem        metadata.ElementType
	depth, size int32 // of the tree below, since aliases build large ones from little text

	name     *typeName     // of a class or value type
	inner    *typeExpr     // what is pointed to, modified or instantiated, or an array's element
	args     []*typeExpr   // type arguments, or the one modifier
	sig      *signature    // of a function pointer
	shape    []byte        // of an ElemArray, encoded
	variable *typeVariable // of an ElemVar or ElemMVar
}

// A typeVariable is a number, or else a name to look up among params.
type typeVariable struct {
	ident
	number uint32
	params *[]*genericParam
}

// A signature describes a method or a property or, with metadata.CallField, a field.
type signature struct {
	conv   metadata.CallConv
	arity  uint32
	result *typeExpr
	params []*typeExpr // may include the sentinel
}

// A memberRef names a method or a field.
type memberRef struct {
	ident
	owner    *typeExpr // nil for a global member
	sig      signature
	typeArgs []*typeExpr
	guessed  bool // sig is not written, but that of an override's body
}

// An operand is whatever a token stands for. One field is set.
type operand struct {
	typ    *typeExpr
	member *memberRef
	sig    *signature
	text   []byte // UTF-16
}

type attribute struct {
	constructor *memberRef
	value       []byte
}

type ownedAttribute struct {
	owner operand
	attribute
}

// An attributedType is an implemented interface or a constraint.
type attributedType struct {
	typ        *typeExpr
	attributes []attribute
}

type genericParam struct {
	name        string
	flags       metadata.GenericParamFlags
	constraints []*attributedType
	attributes  []attribute
}

type constant struct {
	elem  metadata.ElementType
	value []byte
}

type class struct {
	name         *typeName
	flags        metadata.TypeFlags
	implicitBase string // System.ValueType or System.Enum, from the words value and enum
	extends      *typeExpr
	implements   []*attributedType
	generics     []*genericParam
	hasLayout    bool
	pack, size   uint32
	fields       []*field
	methods      []*method
	properties   []*association
	events       []*association
	overrides    []override
	attributes   []attribute
	token        metadata.Token
}

type field struct {
	ident
	flags      metadata.FieldFlags
	typ        *typeExpr
	hasOffset  bool
	offset     uint32
	marshal    []byte
	constant   *constant
	dataLabel  ident
	sigBlob    uint32 // set by the emitter
	attributes []attribute
}

type method struct {
	ident
	flags      metadata.MethodFlags
	implFlags  metadata.ImplFlags
	sig        signature
	params     []param // the result first
	generics   []*genericParam
	pinvoke    *pinvoke
	attributes []attribute
	body       body

	// Set by the emitter.
	token   metadata.Token
	sigBlob uint32
}

type param struct {
	name       string
	flags      metadata.ParamFlags
	marshal    []byte
	constant   *constant
	attributes []attribute
}

type pinvoke struct {
	library, function string
	flags             metadata.PInvokeFlags
}

// A body is finished code, but for its tokens.
type body struct {
	cil.Body
	tokens  []tokenUse
	clauses []clause
	locals  []local // in the order declared; scopes may declare a slot more than once
	slots   int
}

type clause struct {
	cil.Clause
	catchType *typeExpr
}

type tokenUse struct {
	at int
	operand
}

type local struct {
	pos  position
	slot int
	typ  *typeExpr
}

// An association is a property, which has a signature, or an event, which may have a type.
type association struct {
	name       string
	flags      metadata.MemberFlags
	sig        signature
	typ        *typeExpr
	constant   *constant
	accessors  []accessor
	attributes []attribute
}

type accessor struct {
	role   metadata.Semantics
	method *memberRef
}

type override struct{ declaration, body *memberRef }
