package reflection

import (
	"bytes"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/metadata"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
	"github.com/ilk/ilk/internal/vm"
)

// attributeReaders are asked anew whenever a program looks for an attribute. The library keeps what the others say.
var attributeReaders = []string{"GetCustomAttributeProps", "GetParentToken", "GetMemberRefProps", "GetSigOfMethodDef"}

func bindMetadata(b binder) {
	b.IL("System.Reflection.MetadataImport::GetMetadataImport", func(g *vm.Guest, _ *types.Method, il *ilgen.Builder) {
		il.Emit("ldarg.0; ldfld $; ret", g.CoreType("System.Reflection.RuntimeModule").Field("m_pData"))
	})
	// Each takes a module's handle, a token and places for results. Its HRESULT
	// stays zero, since damage throws the exception that a failure would lead to.
	readers := map[string]func(c call, img *metadata.Image, tok metadata.Token){
		"IsValidToken":    func(c call, img *metadata.Image, tok metadata.Token) { c.ReturnBool(isValidToken(img, tok)) },
		"GetName":         func(c call, img *metadata.Image, tok metadata.Token) { c.setName(2, rowName(img, tok)) },
		"GetParentToken":  func(c call, img *metadata.Image, tok metadata.Token) { c.setInt(2, int(parentToken(img, tok))) },
		"GetDefaultValue": defaultValue,
		"GetNamespace": func(c call, img *metadata.Image, tok metadata.Token) {
			namespace, _ := img.TypeName(tok)
			c.setName(2, namespace)
		},
		"GetUserString": func(c call, img *metadata.Image, tok metadata.Token) { c.setText(2, img.UserString(tok)) },
		"GetScopeProps": func(c call, img *metadata.Image, _ metadata.Token) {
			*native.At[[16]byte](c.Addr(1)) = img.Module().Mvid
		},
		"GetEventProps": func(c call, img *metadata.Image, tok metadata.Token) {
			row := img.Event(tok.RID())
			c.setName(2, row.Name)
			c.setInt(3, int(row.Flags))
		},
		"GetPropertyProps": func(c call, img *metadata.Image, tok metadata.Token) {
			row := img.Property(tok.RID())
			c.setName(2, row.Name)
			c.setInt(3, int(row.Flags))
			c.setBlob(4, row.Signature)
		},
		"GetParamDefProps": func(c call, img *metadata.Image, tok metadata.Token) {
			row := img.Param(tok.RID())
			c.setInt(2, int(row.Sequence))
			c.setInt(3, int(row.Flags))
		},
		"GetCustomAttributeProps": func(c call, img *metadata.Image, tok metadata.Token) {
			row := img.CustomAttribute(tok.RID())
			c.setInt(2, int(row.Constructor))
			c.setBlob(3, row.Value)
		},
		"GetFieldDefProps": func(c call, img *metadata.Image, tok metadata.Token) { c.setInt(2, int(img.Field(tok.RID()).Flags)) },
		"GetGenericParamProps": func(c call, img *metadata.Image, tok metadata.Token) {
			c.setInt(2, int(img.GenericParam(tok.RID()).Flags))
		},
		"GetSigOfMethodDef": rowSignature, "GetSigOfFieldDef": rowSignature,
		"GetMemberRefProps": rowSignature, "GetSignatureFromToken": rowSignature,
		"GetFieldMarshal": func(c call, img *metadata.Image, tok metadata.Token) {
			blob, _ := img.FieldMarshal(tok)
			c.setBlob(2, blob)
		},
		"GetClassLayout": func(c call, img *metadata.Image, tok metadata.Token) {
			layout, _ := img.ClassLayout(tok.RID())
			c.setInt(2, int(layout.PackingSize))
			c.setInt(3, int(layout.ClassSize))
		},
		"GetFieldOffset": func(c call, img *metadata.Image, _ metadata.Token) {
			offset, found := img.FieldOffset(c.token(2).RID())
			c.setInt(3, int(offset))
			*native.At[bool](c.Addr(4)) = found
		},
		"GetPInvokeMap": func(c call, img *metadata.Image, tok metadata.Token) {
			row, _ := img.ImplMapOf(tok)
			c.setInt(2, int(row.Flags))
			c.setName(3, row.Name)
			c.setName(4, row.Library)
		},
	}
	for name, read := range readers {
		bind := b.Internal
		if slices.Contains(attributeReaders, name) {
			bind = b.Pure
		}
		bind("System.Reflection.MetadataImport::"+name, func(c *vm.Call) { read(call{c}, call{c}.scope(), call{c}.token(1)) })
	}
	b.Shortcut("::MetadataImport_Enum", enumerateAttributes, serveImport(enumerate))
	b.imports("", funcs{
		"MetadataImport_GetMarshalAs": marshalAs,
		"MdUtf8String_EqualsCaseInsensitive": func(c call) {
			c.ReturnBool(bytes.EqualFold(c.Addr(0).Bytes(c.Int(2)), c.Addr(1).Bytes(c.Int(2))))
		},
	})
}

func (c call) scope() *metadata.Image { return c.consult(c.Loader.ModuleByID(int(c.Addr(0)))).Image }

// setName writes the address of a string in an image, where a NUL follows it.
func (c call) setName(arg int, name string) {
	if name == "" {
		c.Addr(arg).Store(c.cString(c.Permanent(), ""))
	} else {
		c.Addr(arg).Store(native.AddrOfString(name))
	}
}

// setBlob writes a ConstArray.
func (c call) setBlob(arg int, blob []byte) {
	c.setInt(arg, len(blob))
	(c.Addr(arg) + 8).Store(native.AddrOfBytes(blob))
}

// setText writes the address of UTF-16 text, and in the next argument its length.
func (c call) setText(arg int, text []byte) {
	if len(text) == 0 {
		c.setName(arg, "")
	} else {
		c.Addr(arg).Store(native.AddrOfBytes(text))
	}
	c.setInt(arg+1, len(text)/2)
}

func isValidToken(img *metadata.Image, tok metadata.Token) bool {
	if tok.Table() == metadata.TableUserString {
		return !tok.IsNil() && try(func() { img.UserString(tok) }) == nil
	}
	return img.Valid(tok)
}

func rowName(img *metadata.Image, tok metadata.Token) string {
	if img.Valid(tok) {
		for i, column := range metadata.Schema[tok.Table()].Columns {
			if column.Name == "Name" {
				return img.StringAt(img.Cell(tok.Table(), tok.RID(), i))
			}
		}
	}
	img.Failf("token %v has no name", tok)
	return ""
}

func rowSignature(c call, img *metadata.Image, tok metadata.Token) {
	if img.Valid(tok) {
		for i, column := range metadata.Schema[tok.Table()].Columns {
			if column.Kind == metadata.ColumnBlob {
				c.setBlob(2, img.BlobAt(img.Cell(tok.Table(), tok.RID(), i)))
				return
			}
		}
	}
	img.Failf("token %v has no signature", tok)
}

func parentToken(img *metadata.Image, tok metadata.Token) metadata.Token {
	rid, owner := tok.RID(), uint32(0)
	switch tok.Table() {
	case metadata.TableTypeDef:
		owner = img.EnclosingClass(rid)
	case metadata.TableMethodDef:
		owner = img.MethodOwner(rid)
	case metadata.TableField:
		owner = img.FieldOwner(rid)
	case metadata.TableProperty:
		owner = img.PropertyOwner(rid)
	case metadata.TableEvent:
		owner = img.EventOwner(rid)
	case metadata.TableParam:
		return metadata.MakeToken(metadata.TableMethodDef, img.ParamOwner(rid))
	case metadata.TableMemberRef:
		return img.MemberRef(rid).Parent
	case metadata.TableMethodSpec:
		return img.MethodSpec(rid).Method
	case metadata.TableGenericParam:
		return img.GenericParam(rid).Owner
	case metadata.TableCustomAttribute:
		return img.CustomAttribute(rid).Parent
	default:
		img.Failf("token %v has no parent", tok)
	}
	return metadata.MakeToken(metadata.TableTypeDef, owner)
}

func defaultValue(c call, img *metadata.Image, tok metadata.Token) {
	const value, text, length, element = 2, 3, 4, 5
	constant, ok := img.ConstantOf(tok)
	if !ok {
		constant.Type = metadata.ElemVoid
	}
	c.setInt(element, int(constant.Type))
	c.Addr(value).Store(0)
	if constant.Type == metadata.ElemString {
		c.setText(text, constant.Value)
		return
	}
	c.Addr(text).Store(0)
	c.setInt(length, copy(c.Addr(value).Bytes(8), constant.Value))
}

// children lists the tokens of a table that belong to parent. The methods of a
// property or event each come with their role.
func children(img *metadata.Image, table metadata.Table, parent metadata.Token) (list []metadata.Token) {
	var rows metadata.Range
	switch rid := parent.RID(); {
	case table == metadata.TableTypeDef:
		for _, nested := range img.NestedClasses(rid) {
			list = append(list, metadata.MakeToken(table, nested))
		}
	case table == metadata.TableMethodDef && parent.Table() != metadata.TableTypeDef:
		for accessor := range img.Accessors(parent).All() {
			row := img.MethodSemantics(accessor)
			list = append(list, metadata.MakeToken(table, row.Method), metadata.Token(row.Semantics))
		}
	case table == metadata.TableCustomAttribute:
		rows = img.CustomAttributes(parent)
	case table == metadata.TableGenericParam:
		rows = img.GenericParams(parent)
	case table == metadata.TableExportedType:
		rows = img.AllRows(table)
	case rid == 0:
	case table == metadata.TableMethodDef:
		rows = img.Methods(rid)
	case table == metadata.TableField:
		rows = img.Fields(rid)
	case table == metadata.TableParam:
		rows = img.Params(rid)
	case table == metadata.TableProperty:
		rows = img.Properties(rid)
	case table == metadata.TableEvent:
		rows = img.Events(rid)
	default:
		img.Failf("the rows of table %v belong to no token", table)
	}
	for rid := range rows.All() {
		list = append(list, metadata.MakeToken(table, rid))
	}
	return list
}

func enumerate(c call) {
	const length, buffer, overflow = 3, 4, 5
	list, to := children(c.scope(), c.token(1).Table(), c.token(2)), c.Addr(buffer)
	if len(list) > intAt(c.Addr(length)) {
		c.set(overflow, c.NewArray(c.Loader.Known.Int32.Vector(), len(list), 0))
		to = abi.Elements(c.get(overflow))
	}
	c.setInt(length, copy(native.Slice[metadata.Token](to, len(list)), list))
}

// enumerateAttributes is enumerate for the attributes of something, if they fit in the buffer.
func enumerateAttributes(g *vm.Guest, m *types.Method, il *ilgen.Builder) {
	known := &g.Loader.Known
	// The answer has the first token above the count. It is -1 if the rows are not adjacent, as in a dynamic module.
	rows := g.NewPure(m.Owner, "<Attributes>", g.Loader.NewSignature(nil, known.Int64, known.IntPtr, known.Int32), serve(func(c call) {
		switch list := children(c.scope(), metadata.TableCustomAttribute, c.token(1)); {
		case len(list) == 0:
		case slices.IsSorted(list) && int(list[len(list)-1]-list[0]) == len(list)-1:
			c.ReturnInt(int(list[0])<<32 | len(list))
		default:
			c.ReturnInt(-1)
		}
	}))
	il.Locals(known.Int64, known.Int32) // the rows, and how many are left
	il.Emit(`ldarg.1; ldc.i4 $table; bne.un slow
		ldarg.0; ldarg.2; call $rows; dup; stloc.0; conv.i4; dup; stloc.1; ldarg.3; ldind.i4; bgt.un slow
		ldarg.3; ldloc.1; stind.i4
		next: ldloc.1; brfalse done
		ldloc.1; ldc.i4.1; sub; stloc.1
		ldarg 4; ldloc.1; ldc.i4.4; mul; add; ldloc.0; ldc.i4 32; shr; conv.i4; ldloc.1; add; stind.i4; br next
		done: ret`, ilgen.Named{"table": int(metadata.MakeToken(metadata.TableCustomAttribute, 0)), "rows": rows})
}

// marshalAs decodes a marshalling descriptor (ECMA-335 II.23.4).
func marshalAs(c call) {
	const (
		unmanagedType, safeArrayType, safeArrayClass, elementType, sizeParam, sizeConst = 2, 3, 4, 6, 7, 8
		marshaler, cookie, iidParam                                                     = 9, 11, 13
	)
	r := c.Loader.Core.Image.Sig(c.Addr(0).Bytes(c.Int(1)))
	numbers := func(args ...int) {
		for _, arg := range args {
			if r.Len() > 0 {
				c.setInt(arg, int(r.Uint()))
			}
		}
	}
	text := func(arg int) {
		if r.Len() > 0 {
			s, _ := r.SerString()
			c.setName(arg, s)
			c.setInt(arg+1, len(s))
		}
	}
	for _, arg := range []int{safeArrayType, elementType, sizeParam, sizeConst, iidParam} {
		c.setInt(arg, 0)
	}
	for _, arg := range []int{safeArrayClass, marshaler, cookie} {
		c.Addr(arg).Store(0)
	}
	numbers(unmanagedType)
	switch intAt(c.Addr(unmanagedType)) {
	case metadata.NativeFixedString:
		numbers(sizeConst)
	case metadata.NativeFixedArray:
		numbers(sizeConst, elementType)
	case metadata.NativeArray:
		numbers(elementType, sizeParam, sizeConst)
	case metadata.NativeSafeArray:
		numbers(safeArrayType)
		text(safeArrayClass)
	case metadata.NativeCustom:
		r.SerString() // a GUID
		r.SerString() // the native type
		text(marshaler)
		text(cookie)
	}
	c.ReturnBool(true)
}
