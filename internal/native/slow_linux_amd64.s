#include "go_asm.h"
#include "textflag.h"

// These routines make the rarely run parts of a method short. They keep every register but R11, and use
// the words below the stack pointer, which signals leave alone. One that goes on to Exit is its caller's safepoint.

#define EXIT(request) MOVL $request, R11; JMP (Thread_Stubs+Stubs_Exit)(R14)

TEXT poll<>(SB), NOSPLIT|NOFRAME, $0
	EXIT(const_RequestPoll)

TEXT trap<>(SB), NOSPLIT|NOFRAME, $0
	EXIT(const_RequestTrap)

TEXT hot<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ R11, Thread_Operands(R14)
	EXIT(const_RequestHot)

TEXT initType<>(SB), NOSPLIT|NOFRAME, $0
	CMPL const_InitializedOffset(R11), $0
	JEQ  initialize
	RET

initialize:
	MOVQ R11, Thread_Operands(R14)
	EXIT(const_RequestInitType)

TEXT anyBarrier<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  AX, -8(SP)
	MOVQ  R11, AX
	SHRQ  $const_RegionShift, AX
	ADDQ  Thread_Generations(R14), AX
	TESTB $const_Watched, (AX)
	MOVQ  -8(SP), AX
	JNE   watched
	RET

watched:
	JMP (Thread_Stubs+Stubs_Barrier)(R14)

#define SAVE MOVQ AX, -8(SP); MOVQ CX, -16(SP)
#define RESTORE MOVQ -8(SP), AX; MOVQ -16(SP), CX

// BUMP leaves in AX an object of CX bytes, whose table is in R11, or else goes to full.
#define BUMP \
	CMPQ CX, $const_LargeObjectBytes; \
	JCC  full; \
	MOVQ Thread_AllocNext(R14), AX; \
	ADDQ AX, CX; \
	CMPQ CX, Thread_AllocLimit(R14); \
	JHI  full; \
	MOVQ CX, Thread_AllocNext(R14); \
	MOVQ R11, (AX)

TEXT newObject<>(SB), NOSPLIT|NOFRAME, $0
	SAVE
	MOVL const_BaseSizeOffset(R11), CX
	BUMP
	MOVQ AX, R11
	RESTORE
	RET

full:
	RESTORE
	MOVQ R11, Thread_Operands(R14)
	EXIT(const_RequestNew)

#define LENGTH (Thread_Operands+8)(R14)

TEXT newArray<>(SB), NOSPLIT|NOFRAME, $0
	SAVE
	CMPQ    LENGTH, $const_LargeObjectBytes
	JCC     full
	MOVWLZX (R11), CX // the size of an element
	IMULL   LENGTH, CX
	ADDL    const_BaseSizeOffset(R11), CX
	ADDL    $7, CX
	ANDL    $~7, CX
	BUMP
	MOVL    LENGTH, CX
	MOVL    CX, 8(AX)
	MOVQ    AX, R11
	RESTORE
	RET

full:
	RESTORE
	MOVQ R11, Thread_Operands(R14)
	EXIT(const_RequestNewArray)

#define EXPORT(symbol, field) LEAQ symbol(SB), AX; MOVQ AX, field(DI)

// func slowStubAddresses(s *Stubs)
TEXT ·slowStubAddresses(SB), NOSPLIT, $0-8
	MOVQ s+0(FP), DI
	EXPORT(poll<>, Stubs_Poll)
	EXPORT(trap<>, Stubs_Trap)
	EXPORT(hot<>, Stubs_Hot)
	EXPORT(initType<>, Stubs_InitType)
	EXPORT(anyBarrier<>, Stubs_AnyBarrier)
	EXPORT(newObject<>, Stubs_New)
	EXPORT(newArray<>, Stubs_NewArray)
	RET
