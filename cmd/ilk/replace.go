package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// replaceFile is os.WriteFile, but a failure leaves an existing file as it was.
func replaceFile(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // there is nothing to lose
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(target), ".ilk-"+rand.Text())
	defer os.Remove(draft)
	if err = cmp.Or(os.WriteFile(draft, data, 0o600), os.Chmod(draft, info.Mode())); err == nil {
		err = os.Rename(draft, target)
	}
	if err != nil {
		return fmt.Errorf("replacing %s: %w", path, err)
	}
	return nil
}

// writeReport is replaceFile for what a function writes.
func writeReport(path string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return replaceFile(path, data.Bytes())
}

// sameFile reports whether writing to out would destroy input.
func sameFile(out, input string) bool {
	target, err := os.Stat(out)
	source, _ := os.Stat(input)
	return err == nil && os.SameFile(target, source)
}
