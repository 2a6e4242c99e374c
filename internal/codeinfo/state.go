package codeinfo

import "github.com/ilk/ilk/internal/abi"

// FrameState says how to go on from a safepoint in other code: where each
// variable is, at an IL offset. One state covers all the inlined frames.
type FrameState struct {
	Scope, ILOffset int32
	// Pieces come in the order of their variables.
	Pieces []Piece
	// Resume is what the importer needs to go on from the state.
	Resume any
}

// Piece locates a variable or a part of one.
type Piece struct {
	Variable int32
	// Part says which. If its Kind is Void the piece is the whole variable, and
	// it is in the frame at offset Value.
	Part  abi.Part
	Where Where
	Value int64
}

// Where says what Piece.Value means.
type Where uint8

// The places for a piece.
const (
	InFrame      Where = iota // the frame offset that holds it
	InRegister                // the register that holds it
	IsConstant                // its bits
	FrameAddress              // it is the address of this frame offset
)
