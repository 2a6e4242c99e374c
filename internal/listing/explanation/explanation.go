// Package explanation holds what ilk explain found, as plain data, and writes it as text and as JSON.
package explanation

import (
	"encoding/json"
	"io"

	"github.com/ilk/ilk/internal/codeinfo"
)

// Report explains one run. Every share is a percentage of the whole run's.
type Report struct {
	Program        string  `json:"program"`
	CPUSeconds     float64 `json:"cpu_seconds"`
	Samples        int     `json:"samples"`
	AllocatedBytes int     `json:"allocated_bytes"`
	// Runtime is the share of time that is on no line: compiling, the collector's own threads and native code.
	Runtime float64  `json:"runtime_percent"`
	Notices []string `json:"notices"`
	Lines   []Line   `json:"lines"`

	// Detail is what only the page shows.
	Detail Detail `json:"-"`
}

// A Spot is a line of the source or, where there is no PDB, an instruction of IL.
type Spot struct {
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	ILOffset *int   `json:"il_offset,omitempty"`
	Method   string `json:"method"`
	// Label is its short name, such as "Program.cs:12".
	Label string `json:"label"`
	// Time takes in the callees that have no lines of their own, and TimeWithCalls all of them.
	Time          float64 `json:"time_percent"`
	TimeWithCalls float64 `json:"time_with_calls_percent"`
	Allocation    float64 `json:"allocation_percent"`
}

// A Line is a Spot that is worth reporting.
type Line struct {
	Spot
	Source         string `json:"source,omitempty"`
	AllocatedBytes int    `json:"allocated_bytes"`
	// Baseline says that it ran mostly in the baseline tier.
	Baseline bool `json:"baseline,omitempty"`
	// Callees are where most of its time went, of those with no lines. Types are most of what it allocated.
	Callees []Share  `json:"callees,omitempty"`
	Types   []Share  `json:"types,omitempty"`
	Remarks []Remark `json:"remarks"`
}

// A Share is a part of a line's time or allocation.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// A Remark is something that the optimizer did not do.
type Remark struct {
	Kind    codeinfo.RemarkKind `json:"kind"`
	Subject string              `json:"subject,omitempty"`
	Reason  string              `json:"reason"`
	// Within names the inlined method that it is in, if that has no lines of its own.
	Within string `json:"within,omitempty"`
	Text   string `json:"text"`
}

// NewRemark words a remark.
func NewRemark(kind codeinfo.RemarkKind, subject, reason, within string) Remark {
	text := map[codeinfo.RemarkKind]string{
		codeinfo.NotInlined:       "The call to " + subject + " is not inlined",
		codeinfo.NotDevirtualized: "The call to " + subject + " is not devirtualized",
		codeinfo.ObjectEscapes:    "The new " + subject + " escapes to the heap",
		codeinfo.BoxEscapes:       "The boxed " + subject + " escapes to the heap",
		codeinfo.RangeCheckLeft:   "A range check is left in",
		codeinfo.NotVectorized:    "The loop is not vectorized",
		codeinfo.GuessFailed:      "A guess failed, and the method had to be compiled again",
	}[kind]
	if within != "" {
		text += " (in " + within + ")"
	}
	return Remark{kind, subject, reason, within, text + ", because " + reason + "."}
}

// Detail links the source with the machine code.
type Detail struct {
	// Spots has all that the code names, starting with those of the report's lines.
	Spots []Spot `json:"spots"`
	// Files has the text of the source files, by their paths.
	Files map[string][]string `json:"files"`
	// Code has the compilations that the lines ran in, the hottest first.
	Code []Code `json:"code"`
}

// Code is one optimized compilation.
type Code struct {
	Title string  `json:"title"`
	Time  float64 `json:"time"`
	Rows  []Row   `json:"rows"`
}

// A Row is a label or an instruction.
type Row struct {
	Label    string  `json:"label,omitempty"`
	Mnemonic string  `json:"mnemonic,omitempty"`
	Operands string  `json:"operands,omitempty"`
	Comment  string  `json:"comment,omitempty"`
	Time     float64 `json:"time,omitempty"`
	// Spots indexes where it came from, and then the calls that it was inlined through.
	Spots []int `json:"spots,omitempty"`
}

// JSON writes a report without its Detail.
func JSON(w io.Writer, r *Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}
