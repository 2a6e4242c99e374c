// What every file of cases may use.

.assembly extern mscorlib {}

#define CTOR ".method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void .base::.ctor() ret }"
#define DELEGATE_CTOR ".method public specialname rtspecialname instance void .ctor(object target, native int code) runtime {}"
#define SAY "call void Say(object)"
#define SAY_I4 "box int32 call void Say(object)"
#define SAY_I8 "box int64 call void Say(object)"
#define SAY_R8 "box float64 call void Say(object)"
#define SAY_BOOL "box bool call void Say(object)"
#define SAY_TYPE "call void SayType(object)"
#define THROW_OOPS "newobj instance void Oops::.ctor() throw"
#define THROW_OTHER "newobj instance void Other::.ctor() throw"
#define COLLECT "call void System.GC::Collect()"
#define CELL "newobj instance void Cell::.ctor(int32)"
#define UNCELL "ldfld int32 Cell::n"

.class public Oops extends System.Exception { CTOR }
.class public Other extends System.Exception { CTOR }

.class public Cell {
  .field public int32 n
  .field public class Cell next
  .method public specialname rtspecialname instance void .ctor(int32 n) {
    ldarg.0 call instance void object::.ctor()
    ldarg.0 ldarg.1 stfld int32 Cell::n ret
  }
}

.method static void Say(object word) noinlining {
  ldstr " " ldarg.0 call string string::Concat(object, object) call void System.Console::Write(string) ret
}

.method static void SayType(object o) noinlining {
  ldarg.0 brtrue some
  ldstr "null" SAY ret
some:
  ldarg.0 call instance class System.Type object::GetType() SAY ret
}

// Hide keeps a value from the optimizer.
.method static !!T Hide<T>(!!T v) noinlining { ldarg.0 ret }

.class public abstract sealed Cases {
  .field static native int top

  .method public static void Run(string name, native int code) noinlining {
    ldarg.0 call void Cases::Begin(string)
    .try { ldarg.1 calli void() leave done }
    catch object { ldstr "throws" SAY SAY_TYPE leave done }
  done:
    call void System.Console::WriteLine() ret
  }

  .method public static void Run<T>(string name, native int code) noinlining {
    ldarg.0 call void Cases::Begin(string)
    .try { ldarg.1 calli !!T() box !!T SAY leave done }
    catch object { ldstr "throws" SAY SAY_TYPE leave done }
  done:
    call void System.Console::WriteLine() ret
  }

  .method static void Begin(string name) noinlining {
    .locals init (int32 here)
    ldloca here conv.u stsfld native int Cases::top
    ldarg.0 ldstr ":" call string string::Concat(string, string) call void System.Console::Write(string) ret
  }

  // SayDepth tells whether the stack has grown by more than a few frames since the case began.
  .method public static void SayDepth() noinlining {
    .locals init (int32 here)
    ldsfld native int Cases::top ldloca here conv.u sub ldc.i4 65536 conv.i blt flat
    ldstr "deep" SAY ret
  flat:
    ldstr "flat" SAY ret
  }
}

