// Each line that this program prints depends on one part of the syntax. tour.out is what .NET 10 prints.
#define PRINT "call void [mscorlib]System.Console::WriteLine(object)"

.assembly extern legacy library mscorlib { auto }
.assembly tour { .ver 1:2:3:4 }
.typedef method void [mscorlib]System.Console::WriteLine(int32) as PrintInt
.mresource public greeting { .data = bytearray (68 69 21) }

.class public Box`1<T> { }

.class interface public IShape {
  .method public virtual abstract int32 Sides() { }
  .method public static virtual abstract string Kind() { }
}

.class interface public ISource`1<+T> {
  .method public virtual abstract !T Get() { }
}

.namespace Geometry {
  .class public value sequential Square implements IShape {
    .method private final virtual int32 Four() { .override IShape::Sides  ldc.i4.4  ret }
    .method public static string Name() { ldstr "squ" + "are"  ret }
    .override method string IShape::Kind() with method string Geometry.Square::Name()
  }
}

.class public enum Colour {
  .field public int32 value__
  .field public static literal valuetype Colour Green = int32(2)
}

.class public explicit value Overlay {
  .size 24
  .field [0] public float32 real
  .field [0] public unsigned int32 bits
}

.class public Note extends System.Attribute {
  .field public object Extra
  .field public valuetype Colour Shade
  .field private string text
  .method public void .ctor(int32[] numbers, class System.String text, class System.Type about) {
    ldarg.0  call instance void System.Attribute::.ctor()
    ldarg.0  ldarg text  ldarg numbers  ldc.i4.1  ldelem.i4  box int32  ldarg about
    call string System.String::Concat(object, object, object)
    stfld string Note::text
    ret
  }
  .method public virtual string ToString() {
    ldarg.0  ldfld string .this::text
    ldarg.0  ldfld object Note::Extra
    ldarg.0  ldfld value class Colour Note::Shade  box Colour
    call string string::Concat(object, object, object)
    ret
  }
}

.class public Box`1<T> implements class ISource`1<!T> {
  .field private !T item
  .method public void .ctor(!T item) {
    ldarg.0  call instance void object::.ctor()
    ldarg.0  ldarg.s item  stfld !0 class Box`1<!T>::item
    ret
  }
  .method public virtual !T Get() { ldarg.0  ldfld !0 class Box`1<!0>::item  ret }
  .property instance !T Item() { .get !T Get() }
}

.data primes = { int32(2), int32(3), int32(5) }
.data counter = int32(40)
.field static int32 first at primes
.field static int32 count at counter

.method static pinvokeimpl("libc" as "strlen" cdecl) native int Length(string marshal(lpstr)) preservesig { }

.class public Program {
  .custom void Note::.ctor(int32[], string, class System.Type) = {
    int32[2](1 7) string('é ') type(Program/Inner)
    field object Extra = object(float64(1.5))
    field enum Colour Shade = int32(2)
  }
  .class nested private Inner { }

  .method static void Describe<valuetype .ctor (IShape) S>() {
    .locals init (!!S shape)
    constrained. !!S  call string IShape::Kind()  PRINT
    ldloca shape  constrained. !!0  callvirt int32 IShape::Sides()  call PrintInt
    ret
  }

  .method static int32 Twice(int32 n) il managed { ldarg n  ldc.i4.2  mul  ret }

  .method static void Handlers() {
    .try {
      .try { newobj void System.Exception::.ctor()  throw }
      fault { ldstr "fault"  PRINT  endfault }
    }
    filter { pop  ldstr "filter"  PRINT  ldc.i4.0  endfilter } { pop  leave.s labelled }
    catch object {
      pop
      .try { leave.s labelled } finally { ldstr "finally in a second handler"  PRINT  endfinally }
    }
    .try labelled to outer catch System.Exception handler outer to done
    .try labelled to inner catch System.Exception handler inner to outer
  labelled:
    ldnull  throw
  inner:
    pop  ldstr "inner"  PRINT  leave.s done
  outer:
    pop  ldstr "outer"  PRINT  leave.s done
  done:
    ret
  }

  .method static void Main() {
    .entrypoint
    .locals init ([1] valuetype Overlay o, [0] int32[1...2, -1...1] grid)
    call void Program::Describe<valuetype Geometry.Square>()
    call void Program::Handlers()

    ldstr "covariant \"\t\101"
    newobj void class Box`1<string>::.ctor(!0)
    callvirt !0 class ISource`1<object>::Get()  PRINT

    ldloca o  ldc.r4 float32(0x3FC00000)  stfld float32 Overlay::real
    ldloc o  ldfld uint32 Overlay::bits  call PrintInt
    sizeof Overlay  call PrintInt

    ldc.i4.1  ldc.i4.2  ldc.i4.M1  ldc.i4.3
    newobj void int32[,]::.ctor(int32, int32, int32, int32)
    stloc grid
    ldloc.0  ldc.i4.1  callvirt int32 System.Array::GetLowerBound(int32)  call PrintInt

    {
      .locals (method int32 *(int32) o)
      ldftn int32 Program::Twice(int32)  stloc o
      ldc.i4.s 21  ldloc o  calli int32(int32)  call PrintInt
    }

    ldsflda int32 first  ldc.i4.8  add  ldind.i4  call PrintInt
    ldsfld int32 count  ldc.i4.1  add  stsfld int32 count
    ldsfld int32 count  call PrintInt
    ldstr "native"  call native int Length(string)  conv.i4  call PrintInt

    ldtoken Program  call class System.Type System.Type::GetTypeFromHandle(valuetype System.RuntimeTypeHandle)
    ldc.i4.0  callvirt object[] System.Reflection.MemberInfo::GetCustomAttributes(bool)
    ldc.i4.0  ldelem.ref  PRINT

    call class System.Reflection.Assembly System.Reflection.Assembly::GetExecutingAssembly()
    dup  PRINT
    ldstr "greeting"  callvirt class System.IO.Stream System.Reflection.Assembly::GetManifestResourceStream(string)
    newobj void System.IO.StreamReader::.ctor(class System.IO.Stream)
    callvirt string System.IO.TextReader::ReadToEnd()  PRINT
    ret
  }
}
