package cil

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ilk/ilk/internal/metadata"
)

// A Body is a method's code with its header and exception clauses.
type Body struct {
	Code       []byte
	MaxStack   int
	InitLocals bool
	LocalSig   metadata.Token // a StandAloneSig, or 0
	Clauses    []Clause       // inner before outer
}

// A ClauseKind is the kind of an exception handler. Its value is the one stored.
type ClauseKind uint8

// The kinds of handler.
const (
	ClauseCatch   ClauseKind = 0
	ClauseFilter  ClauseKind = 1
	ClauseFinally ClauseKind = 2
	ClauseFault   ClauseKind = 4
)

// A Clause is a protected range of code and its handler. Ends are exclusive.
type Clause struct {
	Kind                     ClauseKind
	TryStart, TryEnd         int
	HandlerStart, HandlerEnd int
	FilterStart              int            // of a ClauseFilter; the filter ends at HandlerStart
	Class                    metadata.Token // what a ClauseCatch catches
}

// Bits of a method header (ECMA-335 II.25.4) and of the sections after the code.
const (
	headerFormatMask   = 0x03
	headerTiny         = 0x02
	headerFat          = 0x03
	headerMoreSections = 0x08
	headerInitLocals   = 0x10
	fatHeaderSize      = 12
	tinyMaxStack       = 8

	sectionKindMask = 0x3F
	sectionClauses  = 0x01
	sectionFat      = 0x40
	sectionMore     = 0x80
)

var (
	errTruncated = errors.New("the method body is truncated")
	errHeader    = errors.New("the method body has a malformed header")
)

func u16(b []byte) int64 { return int64(binary.LittleEndian.Uint16(b)) }
func u32(b []byte) int64 { return int64(binary.LittleEndian.Uint32(b)) }

// ParseBody parses the method body at the start of data, which may go on past it.
// The result's Code aliases data. It checks that clauses lie within the code, but not how they nest.
func ParseBody(data []byte) (Body, error) {
	if len(data) == 0 {
		return Body{}, errTruncated
	}
	switch data[0] & headerFormatMask {
	case headerTiny:
		end := 1 + int(data[0]>>2)
		if end > len(data) {
			return Body{}, errTruncated
		}
		return Body{Code: data[1:end:end], MaxStack: tinyMaxStack}, nil
	case headerFat:
		return parseFatBody(data)
	}
	return Body{}, errHeader
}

func parseFatBody(data []byte) (Body, error) {
	if len(data) < fatHeaderSize {
		return Body{}, errTruncated
	}
	start := 4 * int64(data[1]>>4)
	end := start + u32(data[4:])
	if end > int64(len(data)) {
		return Body{}, errTruncated
	}
	body := Body{
		Code:       data[start:end:end],
		MaxStack:   int(u16(data[2:])),
		InitLocals: data[0]&headerInitLocals != 0,
		LocalSig:   metadata.Token(u32(data[8:])),
	}
	if body.LocalSig.IsNil() {
		body.LocalSig = 0
	}
	if start < fatHeaderSize || body.LocalSig != 0 && body.LocalSig.Table() != metadata.TableStandAloneSig {
		return Body{}, errHeader
	}
	for more := data[0]&headerMoreSections != 0; more; {
		start = (end + 3) &^ 3
		if start+4 > int64(len(data)) {
			return Body{}, errTruncated
		}
		flags, size := data[start], int64(data[start+1])
		if flags&sectionFat != 0 {
			size = u32(data[start:]) >> 8
		}
		if end = start + max(size, 4); end > int64(len(data)) {
			return Body{}, errTruncated
		}
		if flags&sectionKindMask == sectionClauses {
			if err := body.parseClauses(data[start+4:end], flags&sectionFat != 0); err != nil {
				return Body{}, err
			}
		}
		more = flags&sectionMore != 0
	}
	return body, nil
}

func (body *Body) parseClauses(b []byte, fat bool) error {
	size := 12
	if fat {
		size = 24
	}
	for ; len(b) >= size; b = b[size:] {
		var kind, try, tryLen, handler, handlerLen int64
		if fat {
			kind, try, tryLen, handler, handlerLen = u32(b), u32(b[4:]), u32(b[8:]), u32(b[12:]), u32(b[16:])
		} else {
			kind, try, tryLen, handler, handlerLen = u16(b), u16(b[2:]), int64(b[4]), u16(b[5:]), int64(b[7])
		}
		c := Clause{
			Kind:     ClauseKind(kind & 7),
			TryStart: int(try), TryEnd: int(try + tryLen),
			HandlerStart: int(handler), HandlerEnd: int(handler + handlerLen),
		}
		limit, extra := int64(len(body.Code)), u32(b[size-4:])
		inside := try+tryLen <= limit && handler+handlerLen <= limit && try < limit && handler < limit
		switch c.Kind {
		case ClauseCatch:
			c.Class = metadata.Token(extra)
		case ClauseFilter:
			c.FilterStart, inside = int(extra), inside && extra < limit
		case ClauseFinally, ClauseFault:
		default:
			return fmt.Errorf("exception clause %d has the unknown kind 0x%X", len(body.Clauses), kind)
		}
		if !inside {
			return fmt.Errorf("exception clause %d lies outside the method", len(body.Clauses))
		}
		body.Clauses = append(body.Clauses, c)
	}
	return nil
}
