package locale

import (
	"slices"
	"strings"
)

// POSIX is the locale of an environment that names none.
var POSIX = ID{Language: "en", Region: "US", Variant: "POSIX"}

// Settings returns the values of the variables that choose the locale of messages, the strongest first.
func Settings(environment []string) (values []string) {
	for _, prefix := range [...]string{"LC_ALL=", "LC_MESSAGES=", "LANG="} {
		if at := slices.IndexFunc(environment, func(v string) bool { return strings.HasPrefix(v, prefix) }); at >= 0 {
			values = append(values, environment[at][len(prefix):])
		}
	}
	return values
}

// FromEnvironment reads the strongest setting, which is like "de_DE.UTF-8@euro". An empty one counts too.
func FromEnvironment(environment []string) ID {
	name, modifier, _ := strings.Cut(append(Settings(environment), "C")[0], "@")
	name, _, _ = strings.Cut(name, ".")
	modifier, _, _ = strings.Cut(modifier, ".")
	if name == "C" || name == "POSIX" {
		name = POSIX.Base()
	}
	if modifier == "nynorsk" {
		modifier = "NY"
	}
	if !strings.Contains(name, "_") {
		name += "_" // no region
	}
	id, ok := Parse(strings.TrimRight(name+"_"+modifier, "_"))
	if !ok {
		return ID{}
	}
	return id.Canonical()
}
