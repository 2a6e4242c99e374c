package locale

import (
	"cmp"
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
// It leaves out what would make a name that .NET refuses, since a program with such a default cannot even throw.
func FromEnvironment(environment []string) ID {
	name, modifier, _ := strings.Cut(append(Settings(environment), "C")[0], "@")
	name, _, _ = strings.Cut(name, ".")
	if name == "C" || name == "POSIX" {
		name = POSIX.Base()
	}
	if modifier == "nynorsk" {
		modifier = "NY"
	}
	id, ok := Parse(name)
	if !ok || !isWord(id.Language) || id.Region != "" && !isWord(id.Region) {
		return ID{}
	}
	modifier, _, _ = strings.Cut(modifier, ".")
	id.Variant, id.Keywords = cmp.Or(id.Variant, strings.ToUpper(modifier)), nil
	if id.Region == "" || !isWord(id.Variant) {
		id.Variant = ""
	}
	return id
}

func isWord(subtag string) bool {
	return len(subtag) >= 2 && len(subtag) <= maxLanguage && strings.Trim(strings.ToLower(subtag), letters+digits) == ""
}
