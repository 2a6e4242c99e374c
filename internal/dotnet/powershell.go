package dotnet

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// PowerShell returns the path of pwsh.dll: that in the folder ILK_POWERSHELL, or else beside the pwsh on PATH.
func PowerShell() (string, error) {
	pwsh, _ := exec.LookPath("pwsh")
	pwsh, _ = filepath.EvalSymlinks(pwsh)
	path := filepath.Join(cmp.Or(os.Getenv("ILK_POWERSHELL"), filepath.Dir(pwsh)), "pwsh.dll")
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("no PowerShell: put pwsh on PATH, or set ILK_POWERSHELL to its folder: %w", err)
	}
	return path, nil
}
