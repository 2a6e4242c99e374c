package binding

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
)

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// textConverter serves a struct whose state is hidden, such as a big.Int.
func textConverter(t reflect.Type) *Converter {
	return &Converter{
		ToGuest: func(v reflect.Value) (reflect.Value, error) {
			addressed := reflect.New(t)
			addressed.Elem().Set(v)
			if r, ok := reflect.TypeAssert[*big.Rat](addressed); ok {
				return reflect.ValueOf(ratText(r)), nil
			}
			text, err := addressed.Interface().(textual).MarshalText()
			return reflect.ValueOf(string(text)), err
		},
		FromGuest: func(text reflect.Value) (reflect.Value, error) {
			made := reflect.New(t)
			if err := checkCost(made.Interface(), text.String()); err != nil {
				return made.Elem(), err
			}
			return made.Elem(), made.Interface().(textual).UnmarshalText([]byte(text.String()))
		},
	}
}

// ratText writes r as a decimal if one is exact, and otherwise as a fraction.
func ratText(r *big.Rat) string {
	if places, exact := r.FloatPrec(); exact {
		return r.FloatString(places)
	}
	return r.RatString()
}

// Reading a number takes time by the square of its digits, and a fraction writes its exponent out.
const maxDigits = 1 << 20

var longExponent = regexp.MustCompile(`[eEpP][-+]?[0-9_]{4,}$`)

func checkCost(into any, text string) error {
	switch into.(type) {
	case *big.Int, *big.Float, *big.Rat:
		if len(text) > maxDigits {
			return fmt.Errorf("a %T may have at most %d digits", into, maxDigits)
		}
	}
	if _, fraction := into.(*big.Rat); fraction && longExponent.MatchString(text) {
		return fmt.Errorf("the exponent of a %T may have at most three digits", into)
	}
	return nil
}
