// Package reuse lets the compiler's tables keep their storage from one method to the next.
package reuse

// Resized returns n elements of unknown content, in the storage of s if they fit.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/2) // a method's tables grow as its passes go on
	}
	return s[:n]
}

// Zeroed is Resized for elements that are all zero.
func Zeroed[T any](s []T, n int) []T {
	if n <= cap(s) {
		clear(s[:n])
	}
	return Resized(s, n)
}
