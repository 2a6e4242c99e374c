//go:build !unix

package main

func keepWatching() {}
