package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextBytes is the size of the largest listing or IL text. Offsets in both take 32 bits.
const maxTextBytes = 1 << 30

// readText reads a file, or standard input for "-", in UTF-8 or as its byte-order mark says.
func readText(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	tooLarge := fmt.Errorf("%s is larger than 1 GiB", path)
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		if info.Size() > maxTextBytes {
			return "", tooLarge
		}
		text.Grow(int(info.Size()))
	}
	size, err := io.Copy(&text, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if size > maxTextBytes {
		return "", tooLarge
	}
	return text.String(), err
}
