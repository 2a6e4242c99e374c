package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/listing/read"
)

// graph is a control-flow graph on a grid. Edges go down, unless they close a
// loop. The hot path has column 0 to itself, with the blocks that leave the
// method to its left and the others to its right.
type graph struct {
	Weighted bool   `json:"weighted"`
	Nodes    []node `json:"nodes"`
	HotPath  []int  `json:"hotPath,omitempty"`
}

type node struct {
	Label  string  `json:"label"`
	Line   int     `json:"line"`
	Weight float64 `json:"weight"`
	// Heat is the weight on a logarithmic scale from 0 to 1.
	Heat    float64 `json:"heat"`
	Trap    string  `json:"trap,omitempty"`
	Changed bool    `json:"changed,omitempty"`
	Succs   []int   `json:"succs,omitempty"`
	Row     int     `json:"row"`
	Column  int     `json:"column"`
}

// isFinite reports whether JSON can hold v.
func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func newGraph(b *read.Body, changed map[int]bool) *graph {
	if len(b.Blocks) == 0 {
		return nil
	}
	g := &graph{Weighted: b.Weighted, Nodes: make([]node, len(b.Blocks)), HotPath: b.HotPath()}
	for i, block := range b.Blocks {
		g.Nodes[i] = node{
			Label: listing.ShortLabel(block.Label),
			Line:  block.First, Trap: block.Trap, Changed: changed[i], Succs: block.Succs,
		}
		if isFinite(block.Weight) {
			g.Nodes[i].Weight = block.Weight
		}
	}
	g.shade()
	g.place()
	return g
}

func (g *graph) shade() {
	const mostDecades = 4 // anything rarer is simply cold
	lightest, heaviest := math.Inf(1), 0.0
	for _, n := range g.Nodes {
		if n.Weight > 0 {
			lightest, heaviest = min(lightest, n.Weight), max(heaviest, n.Weight)
		}
	}
	decades := min(math.Log10(heaviest/lightest)+0.3, mostDecades)
	for i := range g.Nodes {
		if n := &g.Nodes[i]; n.Weight > 0 {
			n.Heat = math.Round(100*max(1+math.Log10(n.Weight/heaviest)/decades, 0)) / 100
		}
	}
}

// regions returns the blocks in reverse postorder: first those that the entry
// reaches, and then each group that it does not, such as a handler.
func (g *graph) regions() (regions [][]int) {
	seen := make([]bool, len(g.Nodes))
	var order []int
	var visit func(int)
	visit = func(i int) {
		seen[i] = true
		succs := slices.Clone(g.Nodes[i].Succs)
		slices.SortStableFunc(succs, func(a, b int) int { return cmp.Compare(g.Nodes[b].Weight, g.Nodes[a].Weight) })
		for _, s := range succs {
			if !seen[s] {
				visit(s)
			}
		}
		order = append(order, i)
	}
	for i := range g.Nodes {
		if !seen[i] {
			order = nil
			visit(i)
			slices.Reverse(order)
			regions = append(regions, order)
		}
	}
	return regions
}

func (g *graph) place() {
	hot, placed := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for _, i := range g.HotPath {
		hot[i] = true
	}
	type widths struct{ left, right int }
	rows, top := map[int]widths{}, 0
	for _, region := range g.regions() {
		g.Nodes[region[0]].Row = top
		for _, i := range region {
			n := &g.Nodes[i]
			placed[i], top = true, max(top, n.Row+1)
			switch w := rows[n.Row]; {
			case hot[i]:
			case len(n.Succs) == 0 && g.Weighted:
				n.Column, rows[n.Row] = -w.left-1, widths{w.left + 1, w.right}
			default:
				n.Column, rows[n.Row] = w.right+1, widths{w.left, w.right + 1}
			}
			for _, s := range n.Succs {
				if !placed[s] {
					g.Nodes[s].Row = max(g.Nodes[s].Row, n.Row+1)
				}
			}
		}
	}
}
