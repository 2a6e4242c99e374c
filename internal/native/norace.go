//go:build !race

package native

func orderWithGuests() {}
