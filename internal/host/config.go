package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readProperties returns the AppContext properties in the runtimeconfig.json beside a program.
func readProperties(program string) (map[string]string, error) {
	path := strings.TrimSuffix(program, filepath.Ext(program)) + ".runtimeconfig.json"
	properties := map[string]string{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return properties, nil
	} else if err != nil {
		return nil, err
	}
	var config struct {
		RuntimeOptions struct{ ConfigProperties map[string]any }
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.UseNumber()
	if err := decoder.Decode(&config); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for key, value := range config.RuntimeOptions.ConfigProperties {
		properties[key] = fmt.Sprint(value)
	}
	return properties, nil
}
