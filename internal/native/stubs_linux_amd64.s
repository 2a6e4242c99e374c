#include "go_asm.h"
#include "textflag.h"

// In guest code R14 holds the Thread and R11 is scratch. AX is free at a call.

#define CONTEXT_BYTES Context__size
#define INT(n) (Context_Int+8*n)
#define VEC(n) (Context_Vec+32*n)

#define EACH_INT(do) \
	do(AX, 0); do(CX, 1); do(DX, 2); do(BX, 3); do(SI, 6); do(DI, 7); do(R8, 8); \
	do(R9, 9); do(R10, 10); do(R11, 11); do(R12, 12); do(R13, 13); do(R15, 15)
#define EACH_VEC(do) \
	do(Y0, 0); do(Y1, 1); do(Y2, 2); do(Y3, 3); do(Y4, 4); do(Y5, 5); do(Y6, 6); do(Y7, 7); \
	do(Y8, 8); do(Y9, 9); do(Y10, 10); do(Y11, 11); do(Y12, 12); do(Y13, 13); do(Y14, 14)
#define SAVE_INT(r, n) MOVQ r, INT(n)(SP)
#define SAVE_VEC(r, n) VMOVDQU r, VEC(n)(SP)
#define LOAD_INT(r, n) MOVQ INT(n)(SP), r
#define LOAD_VEC(r, n) VMOVDQU VEC(n)(SP), r

// func resume(t *Thread)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ t+0(FP), R14
	JMP  enter<>(SB)

TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ BP, -8(SP)
	MOVQ SP, Thread_hostStack(R14)
	MOVQ Thread_Context(R14), SP
	MOVQ Context_PC(SP), AX
	MOVQ AX, Thread_resumePC(R14)
	EACH_VEC(LOAD_VEC)
	EACH_INT(LOAD_INT)
	MOVQ INT(5)(SP), BP
	MOVQ INT(4)(SP), SP
	CMPQ Thread_resumePC(R14), $0
	JNE  continue
	JMP  call<>(SB)

continue:
	// A return, not a jump, keeps the processor's return stack in step.
	LEAQ -8(SP), SP
	VMOVQ Thread_resumePC(R14), X15
	VMOVQ X15, 0(SP)
	RET

TEXT exit<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ -CONTEXT_BYTES(SP), SP
	MOVQ BP, INT(5)(SP)
	EACH_INT(SAVE_INT)
	EACH_VEC(SAVE_VEC)
	VZEROUPPER
	MOVQ SP, BX
	MOVQ CONTEXT_BYTES(BX), AX
	MOVQ AX, Context_PC(BX)
	LEAQ (CONTEXT_BYTES+8)(BX), AX
	MOVQ AX, INT(4)(BX)
	MOVQ BX, Thread_Context(R14)
	MOVQ Thread_hostStack(R14), SP
	MOVQ -8(SP), BP
	RET

// call makes a real call, so that the processor predicts the guest's return and then all of Go's.
#define CALL_BYTES 3
TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	CALL R11
	LEAQ -8(SP), SP
	MOVL $const_RequestReturn, R11
	JMP  exit<>(SB)

// faulted is where the signal handler sends a thread, with the address that
// faulted in AX and the instruction in R11.
TEXT faulted<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, Thread_Operands(R14)
	INCQ R11
	LEAQ -8(SP), SP
	MOVQ R11, 0(SP)
	MOVL $const_RequestFault, R11
	JMP  exit<>(SB)

// faultedInStub is the same for a fault in Move or Fill, which counts as their caller's.
TEXT faultedInStub<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, Thread_Operands(R14)
	MOVL $const_RequestFault, R11
	JMP  exit<>(SB)

TEXT dispatch<>(SB), NOSPLIT|NOFRAME, $0
	MOVL R11, AX
	SHRL $(const_SelectorShift-4), AX
	ANDL $((const_DispatchBuckets-1)*DispatchEntry__size), AX
	MOVQ (DI), R13
	ADDQ const_DispatchOffset(R13), AX

probe:
	CMPL DispatchEntry_Selector(AX), R11
	JNE  next
	JMP  DispatchEntry_Target(AX)

next:
	MOVLQSX DispatchEntry_Next(AX), R13
	ADDQ    R13, AX
	TESTQ   R13, R13
	JNE     probe
	JMP     exit<>(SB)

// TRAITS turns an address into those of its region.
#define TRAITS(r) SHRQ $const_RegionShift, r; ADDQ Thread_Generations(R14), r; MOVBLZX (r), r

// Signals arrive on another stack, so the words below the stack pointer are safe to use.
TEXT barrier<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, -8(SP)
	MOVQ (R11), AX
	TRAITS(AX)
	ANDB (Thread_Watch+Watch_Wanted)(R14), AX
	JEQ  done
	CMPB AX, $const_Young
	JNE  notYoung
	MOVQ R11, AX
	TRAITS(AX)
	TESTB $const_Carded, AX
	JEQ  unwatch
	SHRQ $const_CardShift, R11
	MOVQ (Thread_YoungCards+CardTable_Cards)(R14), AX
	CMPB (AX)(R11*1), $0
	JNE  done
	MOVB $1, (AX)(R11*1)
	SHRQ $(const_RegionShift-const_CardShift), R11
	ADDQ (Thread_YoungCards+CardTable_DirtyRegions)(R14), R11
	MOVB $1, (R11)

done:
	MOVQ -8(SP), AX
	RET

notYoung:
	CMPB AX, $const_Old
	JNE  changed

	// Another thread may have stored something else by now, and will see to that itself.
	MOVQ CX, -16(SP)
	MOVQ (R11), CX
	MOVQ CX, AX
	TRAITS(AX)
	ANDB (Thread_Watch+Watch_Wanted)(R14), AX
	CMPB AX, $const_Old
	JNE  overwritten
	MOVQ CX, AX
	SHRQ $const_CardShift, AX
	SHLQ $3, AX
	ADDQ (Thread_Watch+Watch_Marks)(R14), AX
	MOVQ (AX), AX
	SHRQ $3, CX
	BTQ  CX, AX
	MOVQ -16(SP), CX
	JCS  done

changed:
	MOVQ R11, AX
	TRAITS(AX)
	TESTB $const_Carded, AX
	JEQ  unwatch
	SHRQ $const_CardShift, R11
	MOVQ (Thread_Watch+Watch_ChangedCards+CardTable_Cards)(R14), AX
	MOVB $1, (AX)(R11*1)
	SHRQ $(const_RegionShift-const_CardShift), R11
	ADDQ (Thread_Watch+Watch_ChangedCards+CardTable_DirtyRegions)(R14), R11
	MOVB $1, (R11)
	JMP  done

overwritten:
	MOVQ -16(SP), CX
	JMP  done

unwatch:
	SHRQ $const_RegionShift, R11
	ADDQ Thread_Generations(R14), R11
	ANDB $~const_Watched, (R11)
	JMP  done

// MARK_CARDS marks those from DI to SI in a CardTable of the thread's.
#define MARK_CARDS(table, loop) \
	MOVQ (table+CardTable_Cards)(R14), CX; \
	MOVQ (table+CardTable_DirtyRegions)(R14), DX; \
	MOVQ DI, R8; \
loop: \
	MOVB $1, (CX)(R8*1); \
	MOVQ R8, AX; \
	SHRQ $(const_RegionShift-const_CardShift), AX; \
	MOVB $1, (DX)(AX*1); \
	INCQ R8; \
	CMPQ R8, SI; \
	JLS  loop

TEXT barrierRange<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ SI, SI
	JEQ   done
	LEAQ  -1(DI)(SI*1), SI
	MOVQ  DI, AX
	TRAITS(AX)
	TESTB $const_Carded, AX
	JEQ   uncarded
	SHRQ  $const_CardShift, DI
	SHRQ  $const_CardShift, SI
	MARK_CARDS(Thread_YoungCards, markYoung)
	CMPB  (Thread_Watch+Watch_Wanted)(R14), $const_Young
	JEQ   done
	MARK_CARDS(Thread_Watch+Watch_ChangedCards, markChanged)

done:
	RET

uncarded:
	SHRQ $const_RegionShift, DI
	SHRQ $const_RegionShift, SI
	MOVQ Thread_Generations(R14), AX

unwatch:
	TESTB $const_Watched, (AX)(DI*1)
	JEQ   next
	ANDB  $~const_Watched, (AX)(DI*1)

next:
	INCQ DI
	CMPQ DI, SI
	JLS  unwatch
	RET

TEXT moveRefs<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $1, R8
	JMP  memory<>(SB)

TEXT move<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ DX, $const_LongBlockBytes
	JHI  long
	XORL R8, R8
	JMP  memory<>(SB)

long:
	MOVL $const_RequestLongBlock, R11
	JMP  exit<>(SB)

TEXT fill<>(SB), NOSPLIT|NOFRAME, $0
	CMPQ DX, $const_LongBlockBytes
	JHI  long
	MOVL $2, R8
	JMP  memory<>(SB)

long:
	MOVL $(1<<const_SelectorShift|const_RequestLongBlock), R11
	JMP  exit<>(SB)

// memory is Move, MoveRefs or Fill as R8 is 0, 1 or 2. They share one symbol
// so that the fault handler has one range to test.
TEXT memory<>(SB), NOSPLIT|NOFRAME, $0
	CMPL R8, $2
	JEQ  fill
	CMPQ DX, $32
	JLS  upTo32
	MOVQ DI, AX
	SUBQ SI, AX
	CMPQ AX, DX
	JCS  backward

	// The last 32 bytes are read first, since the loop may overwrite them.
	VMOVDQU -32(SI)(DX*1), Y1
	LEAQ    -32(DX), CX
	XORL    AX, AX

forward:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JCS     forward
	VMOVDQU Y1, (DI)(CX*1)
	JMP     moved

backward:
	VMOVDQU (SI), Y1
	MOVQ    DX, AX

backwardLoop:
	VMOVDQU -32(SI)(AX*1), Y0
	VMOVDQU Y0, -32(DI)(AX*1)
	SUBQ    $32, AX
	CMPQ    AX, $32
	JHI     backwardLoop
	VMOVDQU Y1, (DI)
	JMP     moved

upTo32:
	CMPQ    DX, $16
	JLS     upTo16
	VMOVDQU (SI), X0
	VMOVDQU -16(SI)(DX*1), X1
	VMOVDQU X0, (DI)
	VMOVDQU X1, -16(DI)(DX*1)
	JMP     moved

upTo16:
	CMPQ DX, $8
	JCS  upTo7
	MOVQ (SI), AX
	MOVQ -8(SI)(DX*1), CX
	MOVQ AX, (DI)
	MOVQ CX, -8(DI)(DX*1)
	JMP  moved

upTo7:
	CMPQ DX, $4
	JCS  upTo3
	MOVL (SI), AX
	MOVL -4(SI)(DX*1), CX
	MOVL AX, (DI)
	MOVL CX, -4(DI)(DX*1)
	RET

upTo3:
	TESTQ   DX, DX
	JEQ     done
	MOVQ    DX, R9
	SHRQ    $1, R9
	MOVBLZX (SI), AX
	MOVBLZX (SI)(R9*1), BX
	MOVBLZX -1(SI)(DX*1), CX
	MOVB    AX, (DI)
	MOVB    BX, (DI)(R9*1)
	MOVB    CX, -1(DI)(DX*1)
	RET

moved:
	TESTL R8, R8
	JEQ   done
	MOVQ  DX, SI
	JMP   barrierRange<>(SB)

fill:
	CMPQ         DX, $32
	JCS          fillWords
	VMOVD        SI, X0
	VPBROADCASTB X0, Y0
	VMOVDQU      Y0, (DI)

fillLoop:
	VMOVDQU Y0, -32(DI)(DX*1)
	SUBQ    $32, DX
	CMPQ    DX, $32
	JHI     fillLoop
	RET

fillWords:
	MOVBLZX SI, SI
	MOVQ    $0x0101010101010101, AX
	IMULQ   SI, AX

fillWord:
	CMPQ DX, $8
	JCS  fillByte
	SUBQ $8, DX
	MOVQ AX, (DI)(DX*1)
	JMP  fillWord

fillByte:
	TESTQ DX, DX
	JEQ   done
	DECQ  DX
	MOVB  AX, (DI)(DX*1)
	JMP   fillByte

done:
	RET

TEXT allocate<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ Thread_AllocNext(R14), AX
	ADDQ AX, SI
	CMPQ SI, Thread_AllocLimit(R14)
	JHI  full
	MOVQ SI, Thread_AllocNext(R14)
	MOVQ DI, (AX)
	MOVL DX, 8(AX)
	RET

full:
	XORL AX, AX
	RET

// The x87 unit's partial remainder is exact. It sets this bit while it has more to do.
#define INCOMPLETE 0x400

#define TWO_TO_THE_52 0x4330000000000000
#define TOWARD_ZERO 11

// A quotient that has all its digits is right, or else rounded up by one. Either way a fused product leaves an exact difference.
TEXT remainder<>(SB), NOSPLIT|NOFRAME, $0
	VPCMPEQD     X2, X2, X2
	VPSRLQ       $1, X2, X2
	VANDPD       X2, X0, X3
	VANDPD       X2, X1, X4
	VUCOMISD     X3, X4
	JHI          done
	VDIVSD       X4, X3, X5
	VMOVQ        X5, AX
	MOVQ         $TWO_TO_THE_52, CX
	CMPQ         AX, CX
	JCC          large
	VROUNDSD     $TOWARD_ZERO, X5, X5, X5
	VFNMADD231SD X4, X5, X3
	VADDSD       X4, X3, X4
	VBLENDVPD    X3, X4, X3, X3
	VANDNPD      X0, X2, X0
	VORPD        X3, X0, X0

done:
	RET

large:
	VMOVSD X1, -8(SP)
	FMOVD  -8(SP), F0
	VMOVSD X0, -8(SP)
	FMOVD  -8(SP), F0

reduce:
	FPREM
	FSTSW  AX
	TESTL  $INCOMPLETE, AX
	JNE    reduce
	FMOVDP F0, -8(SP)
	FMOVDP F0, F0
	VMOVSD -8(SP), X0
	RET

#define SYS_clock_gettime 228

TEXT clock<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  SP, BX
	LEAQ  -16(SP), SP
	ANDQ  $-16, SP
	MOVQ  DI, AX
	MOVL  SI, DI
	MOVQ  SP, SI
	TESTQ AX, AX
	JEQ   kernel
	CALL  AX
	JMP   done

kernel:
	MOVL $SYS_clock_gettime, AX
	SYSCALL

done:
	MOVQ  SP, SI
	IMUL3Q $1000000000, (SI), AX
	ADDQ  8(SI), AX
	MOVQ  BX, SP
	RET

TEXT callBriefly<>(SB), NOSPLIT|NOFRAME, $0
	VZEROUPPER
	MOVQ DI, AX
	MOVQ SI, DI
	MOVQ DX, SI
	JMP  AX

// Offsets in the kernel's siginfo and ucontext.
#define INFO_CODE 8
#define INFO_ADDR 16
#define UC_R11 64
#define UC_RAX 144
#define UC_RSP 160
#define UC_RIP 168

// The size of memory<>, rounded up to the alignment of functions. A test faults at its end.
#define MEMORY_STUB_BYTES 320

// onSignal redirects a thread that faulted in guest code, and passes any other
// signal to onForeignFault. It has C's calling convention.
TEXT onSignal<>(SB), NOSPLIT|NOFRAME, $0
	CMPL INFO_CODE(SI), $0
	JLE  chain
	MOVQ UC_RIP(DX), AX
	LEAQ faulted<>(SB), CX
	CMPQ AX, ·guestCodeStart(SB)
	JCS  outside
	CMPQ AX, ·guestCodeEnd(SB)
	JCS  redirect

outside:
	LEAQ faultedInStub<>(SB), CX
	LEAQ memory<>(SB), R8
	MOVQ AX, R9
	SUBQ R8, R9
	CMPQ R9, $MEMORY_STUB_BYTES
	JCS  redirect

	// A call through a bad function pointer is the fault of the guest that made it.
	CMPQ AX, INFO_ADDR(SI)
	JNE  chain
	MOVQ UC_RSP(DX), R8
	MOVQ (R8), R8
	CMPQ R8, ·guestCodeStart(SB)
	JCS  chain
	CMPQ R8, ·guestCodeEnd(SB)
	JCC  chain

redirect:
	MOVQ AX, UC_R11(DX)
	MOVQ INFO_ADDR(SI), AX
	MOVQ AX, UC_RAX(DX)
	MOVQ CX, UC_RIP(DX)
	RET

chain:
	JMP ·onForeignFault(SB)

#define EXPORT(symbol, field) LEAQ symbol(SB), AX; MOVQ AX, field(DI)

// func stubAddresses(s *Stubs) (handler Addr)
TEXT ·stubAddresses(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	EXPORT(exit<>, Stubs_Exit)
	EXPORT(call<>+CALL_BYTES, Stubs_Return)
	EXPORT(dispatch<>, Stubs_Dispatch)
	EXPORT(barrier<>, Stubs_Barrier)
	EXPORT(barrierRange<>, Stubs_BarrierRange)
	EXPORT(move<>, Stubs_Move)
	EXPORT(moveRefs<>, Stubs_MoveRefs)
	EXPORT(fill<>, Stubs_Fill)
	EXPORT(allocate<>, Stubs_Allocate)
	EXPORT(remainder<>, Stubs_Remainder)
	EXPORT(clock<>, Stubs_Clock)
	EXPORT(callBriefly<>, Stubs_CallBriefly)
	LEAQ onSignal<>(SB), AX
	MOVQ AX, handler+8(FP)
	RET
