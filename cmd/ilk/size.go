package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// sizeFlag is a number of bytes, which may end in K, M or G.
type sizeFlag int

func (s *sizeFlag) String() string { return strconv.Itoa(int(*s)) }
func (s *sizeFlag) Type() string   { return "SIZE" }

func (s *sizeFlag) Set(text string) error {
	number := strings.TrimRight(text, "KMGiBkmgb")
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text[len(number):]), "B"), "I")
	scale, ok := map[string]float64{"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}[unit]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if bytes := n * scale; ok && err == nil && bytes >= 1 && bytes < math.MaxInt>>16 {
		*s = sizeFlag(bytes)
		return nil
	}
	return errors.New("want a size such as 64M or 2G")
}
