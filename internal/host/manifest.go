package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"
)

// runtimeConfig is the part of NAME.runtimeconfig.json that ilk acts on.
type runtimeConfig struct {
	RuntimeOptions struct {
		Framework              *frameworkReference        `json:",omitempty"`
		Frameworks             []frameworkReference       `json:",omitempty"`
		IncludedFrameworks     []frameworkReference       `json:",omitempty"`
		RollForward            string                     `json:",omitempty"`
		AdditionalProbingPaths []string                   `json:",omitempty"`
		ConfigProperties       map[string]json.RawMessage `json:",omitempty"`
	}
}

// frameworks lists the frameworks that are wanted, each with its own policy.
func (c *runtimeConfig) frameworks() []frameworkReference {
	options := &c.RuntimeOptions
	list := slices.Clone(options.Frameworks)
	if options.Framework != nil {
		list = append(list, *options.Framework)
	}
	for i := range list {
		list[i].RollForward = cmp.Or(list[i].RollForward, options.RollForward)
	}
	return list
}

// propertyText gives a string as it is, and any other value as JSON.
func propertyText(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	var number float64
	if bytes.ContainsAny(value, ".eE") && json.Unmarshal(value, &number) == nil {
		return fractionText(number)
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // it has been parsed before
	return compact.String()
}

// fractionText spells a number that was not written as an integer, as .NET's host does.
func fractionText(number float64) string {
	text, _ := json.Marshal(number) // it is finite
	if !bytes.ContainsAny(text, ".e") {
		return string(text) + ".0"
	}
	return strings.Replace(string(text), "+", "", 1)
}

// dependencies is the part of NAME.deps.json that says where files are.
type dependencies struct {
	RuntimeTarget struct{ Name string }
	Targets       map[string]map[string]library
	Libraries     map[string]struct{ Path string }
}

// A library is a package or project, with its assets by path.
type library struct{ Runtime, Native, RuntimeTargets map[string]asset }

type asset struct{ RID, AssetType, AssemblyVersion, FileVersion, LocalPath string }

// ReadJSON decodes one of .NET's settings files, which may have comments, if it exists.
func ReadJSON(path string, into any) error { return readManifest(File{Path: path}, into) }

func readManifest(file File, into any) error {
	data, err := file.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data = jsonc.ToJSONInPlace(bytes.TrimPrefix(data, []byte("\uFEFF")))
	err = json.NewDecoder(bytes.NewReader(data)).Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", file.Path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is empty", file.Path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}
