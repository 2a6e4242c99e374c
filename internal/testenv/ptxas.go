package testenv

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

// RequirePtxas names the variable that turns a skip for a missing ptxas into a failure.
const RequirePtxas = "ILK_REQUIRE_PTXAS"

// Ptxas returns the path of NVIDIA's PTX assembler: ILK_PTXAS, or else the one on PATH.
func Ptxas(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("ILK_PTXAS"), "ptxas"))
	if err != nil && os.Getenv(RequirePtxas) != "" {
		t.Fatalf("%v, and %s is set", err, RequirePtxas)
	}
	if err != nil {
		t.Skip(err)
	}
	return path
}
