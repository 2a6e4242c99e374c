package host

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// isVersion accepts names like 10.0.2 and 10.0.0-rc.1.
func isVersion(name string) bool {
	release, _, _ := strings.Cut(name, "-")
	return strings.Count(release, ".") == 2 && strings.Trim(release, "0123456789.") == ""
}

// compareVersions orders names like 10.0.2 and 10.0.0-rc.1, a preview before its release.
func compareVersions(a, b string) int {
	_, previewA, _ := strings.Cut(a, "-")
	_, previewB, _ := strings.Cut(b, "-")
	return cmp.Or(
		slices.Compare(versionParts(a), versionParts(b)),
		-cmp.Compare(min(len(previewA), 1), min(len(previewB), 1)),
		slices.CompareFunc(strings.Split(previewA, "."), strings.Split(previewB, "."), comparePreviewParts))
}

func comparePreviewParts(a, b string) int {
	x, errA := strconv.Atoi(a)
	y, errB := strconv.Atoi(b)
	if errA == nil && errB == nil {
		return cmp.Compare(x, y)
	}
	return strings.Compare(a, b)
}

// versionParts returns at least one number. A part that is none counts as 0.
func versionParts(version string) (parts []int) {
	release, _, _ := strings.Cut(version, "-")
	for field := range strings.SplitSeq(release, ".") {
		n, _ := strconv.Atoi(field)
		parts = append(parts, n)
	}
	return parts
}

func isPreview(version string) bool { return strings.Contains(version, "-") }
