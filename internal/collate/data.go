package collate

import (
	_ "embed"
	"unsafe"

	"github.com/ilk/ilk/internal/collate/layout"
)

//go:generate go run ./gen

// The files are lists of little-endian numbers, which are read in place.
var (
	//go:embed data/index.bin
	indexFile string // for each run of BlockSize code points, the number of its block
	//go:embed data/blocks.bin
	blocksFile string
	//go:embed data/elements.bin
	elementsFile string
	//go:embed data/continuing.bin
	continuingFile string
	//go:embed data/compressible.bin
	compressibleFile string // for each first byte of a primary weight, 1 if it is compressible
	//go:embed data/primaries.bin
	primariesFile string // in order; a last byte that is not 0 is the step of a range from the previous weight
	//go:embed data/variants.bin
	variantsFile string // in order, the elements of each primary weight that has more than its plain one
	//go:embed data/composites.bin
	compositesFile string // the characters with a canonical decomposition, except for Hangul
	//go:embed data/clusters.bin
	clustersFile string // in order, the first code point of each run, over a byte with its Cluster
	//go:embed data/rules.bin
	rulesFile string // each tailoring's lines, deflated
)

func listOf[T any](file string) []T {
	var item T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(file))), uintptr(len(file))/unsafe.Sizeof(item))
}

var rootTable = table{
	index:      listOf[uint16](indexFile),
	rootBlocks: listOf[block](blocksFile),
	contexts:   rootContexts,
	continuing: &listOf[layout.UnitSet](continuingFile)[0],
}

func isCompressible(primary uint32) bool { return compressibleFile[primary>>24] != 0 }
