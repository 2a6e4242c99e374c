//go:build !cgo

package inherited

import _ "unsafe" // for linkname

//go:linkname observe ilk_observe_sigaction
var observe byte

//go:linkname hook _cgo_sigaction
var hook = &observe // the runtime calls it
