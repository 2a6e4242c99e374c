package locale

import (
	"cmp"
	"strings"
)

func (l Locale) numberingSystem() string {
	system := cmp.Or(l.Keywords["numbers"], "default")
	system = cmp.Or(l.get(&numbers, "NumberElements/"+system), system)
	if system != "latn" && customs.get("digits/"+system) == "" {
		return "latn"
	}
	return system
}

// Digits returns the locale's own digits, from zero to nine.
func (l Locale) Digits() []string {
	return strings.Split(customs.get("digits/"+l.numberingSystem()), "")
}

func (l Locale) numberElement(path string) string {
	b, _ := l.open(&numbers)
	return cmp.Or(b.get("NumberElements/"+l.numberingSystem()+"/"+path), b.get("NumberElements/latn/"+path))
}

// Symbol returns a part of written numbers by its name in CLDR, such as "decimal" or "minusSign".
func (l Locale) Symbol(name string) string { return l.numberElement("symbols/" + name) }

// A NumberPattern is like "#,##0.00 ¤;(#,##0.00 ¤)".
type NumberPattern string

// DecimalPattern is for plain numbers.
func (l Locale) DecimalPattern() NumberPattern {
	return NumberPattern(l.numberElement("patterns/decimalFormat"))
}

// PercentPattern is for percentages.
func (l Locale) PercentPattern() NumberPattern {
	return NumberPattern(l.numberElement("patterns/percentFormat"))
}

// Positive returns the half for numbers that are not negative.
func (p NumberPattern) Positive() string {
	positive, _, _ := strings.Cut(string(p), ";")
	return positive
}

// Negative returns the other half, which is implied if it only adds a sign in front.
func (p NumberPattern) Negative() string {
	positive, negative, _ := strings.Cut(string(p), ";")
	return cmp.Or(negative, "-"+positive)
}

func countDigits(pattern string) int {
	return strings.Count(pattern, "#") + strings.Count(pattern, "0")
}

// Decimals returns the most digits that follow the decimal separator.
func (p NumberPattern) Decimals() int {
	_, fraction, _ := strings.Cut(p.Positive(), ".")
	return countDigits(fraction)
}

// Groups returns the size of the last group of digits, and of those before it. Each is 0 if the pattern does not say.
func (p NumberPattern) Groups() (primary, secondary int) {
	whole, _, _ := strings.Cut(p.Positive(), ".")
	groups := strings.Split(whole, ",")[1:]
	if len(groups) > 0 {
		primary = countDigits(groups[len(groups)-1])
	}
	if len(groups) > 1 {
		secondary = countDigits(groups[len(groups)-2])
	}
	return primary, secondary
}

// Money says how a locale writes amounts of a currency.
type Money struct {
	Symbol, Name   string
	Decimal, Group string
	Decimals       int
	Pattern        NumberPattern
}

// Currency returns the ISO code of the locale's currency, or "" if it has no region.
func (id ID) Currency() string {
	if chosen := id.Keywords["currency"]; len(chosen) == 3 {
		return strings.ToUpper(chosen)
	}
	return customs.get("currency/" + cmp.Or(id.chosenRegion(), id.Region))
}

// Money takes an ISO code, or "" for no currency in particular.
func (l Locale) Money(currency string) Money {
	pattern := "patterns/currencyFormat"
	if l.Keywords["cf"] == "account" {
		pattern = "patterns/accountingFormat"
	}
	m := Money{
		Symbol: cmp.Or(currency, "¤"), Name: currency,
		Decimal:  cmp.Or(l.Symbol("currencyDecimal"), l.Symbol("decimal")),
		Group:    cmp.Or(l.Symbol("currencyGroup"), l.Symbol("group")),
		Decimals: number(cmp.Or(customs.get("decimals/"+currency), customs.get("decimals/DEFAULT"))),
		Pattern:  NumberPattern(l.numberElement(pattern)),
	}
	own := fields(l.get(&currencies, "Currencies/"+currency))
	if len(own) > 0 {
		m.Symbol, m.Name = own[0], own[1]
	}
	if len(own) > 2 {
		m.Pattern, m.Decimal, m.Group = NumberPattern(own[2]), own[3], own[4]
	}
	return m
}
