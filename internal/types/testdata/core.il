// The least that a core library can be.
.assembly System.Private.CoreLib {}
.class public System.Object {
  .method family newslot virtual instance void Finalize() { ret }
  .method public newslot virtual instance string ToString() { ldnull ret }
}
.class public abstract System.ValueType extends System.Object {}
.class public abstract System.Enum extends System.ValueType {}
.class public abstract System.Array extends System.Object {}
.class public sealed System.String extends System.Object { .field int32 length .field char first }
.class public sealed System.Void extends System.ValueType {}
.class public sealed System.Boolean extends System.ValueType { .field bool m_value }
.class public sealed System.Char extends System.ValueType { .field char m_value }
.class public sealed System.SByte extends System.ValueType { .field int8 m_value }
.class public sealed System.Byte extends System.ValueType { .field uint8 m_value }
.class public sealed System.Int16 extends System.ValueType { .field int16 m_value }
.class public sealed System.UInt16 extends System.ValueType { .field uint16 m_value }
.class public sealed System.Int32 extends System.ValueType { .field int32 m_value }
.class public sealed System.UInt32 extends System.ValueType { .field uint32 m_value }
.class public sealed System.Int64 extends System.ValueType { .field int64 m_value }
.class public sealed System.UInt64 extends System.ValueType { .field uint64 m_value }
.class public sealed System.IntPtr extends System.ValueType { .field native int m_value }
.class public sealed System.UIntPtr extends System.ValueType { .field native uint m_value }
.class public sealed System.Single extends System.ValueType { .field float32 m_value }
.class public sealed System.Double extends System.ValueType { .field float64 m_value }
.class public sequential sealed System.Nullable`1<T> extends System.ValueType { .field bool hasValue .field !T 'value' }

.class public interface abstract System.Collections.Generic.IList`1<T> {
  .method public abstract virtual instance !T get_Item(int32) {}
}
.class sealed System.SZArrayHelper extends System.Object {
  .method instance !!T get_Item<T>(int32) { ldnull throw }
}

.namespace System.Runtime.CompilerServices {
  .class public IsByRefLikeAttribute extends System.Object { .method public specialname rtspecialname instance void .ctor() { ret } }
  .class public InlineArrayAttribute extends System.Object { .method public specialname rtspecialname instance void .ctor(int32) { ret } }
  .class public PreserveBaseOverridesAttribute extends System.Object { .method public specialname rtspecialname instance void .ctor() { ret } }
}
