package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// runtimeConfig is the part of NAME.runtimeconfig.json that ilk acts on.
type runtimeConfig struct {
	RuntimeOptions struct {
		Framework        *frameworkReference
		Frameworks       []frameworkReference
		ConfigProperties map[string]any
	}
}

type frameworkReference struct{ Name, Version string }

func (c *runtimeConfig) frameworks() []frameworkReference {
	if one := c.RuntimeOptions.Framework; one != nil {
		return append(c.RuntimeOptions.Frameworks, *one)
	}
	return c.RuntimeOptions.Frameworks
}

// dependencies is the part of NAME.deps.json that says where assemblies are.
type dependencies struct {
	RuntimeTarget struct{ Name string }
	Targets       map[string]map[string]struct {
		Runtime, RuntimeTargets map[string]asset // by path
	}
}

type asset struct{ RID, AssetType, AssemblyVersion, LocalPath string }

// readManifest decodes the JSON file that has a program's name and the given suffix, if there is one.
func readManifest(program File, suffix string, into any) error {
	file := program.withSuffix(suffix)
	data, err := file.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w", file.Path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}
