package marshal

import (
	"fmt"
	"math"
	"time"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// .NET counts ticks from the start of the year 1.
const (
	tick           = 100 * time.Nanosecond
	ticksPerSecond = int64(time.Second / tick)
	secondsPerDay  = 24 * 60 * 60
	unixEpoch      = 719162 * secondsPerDay
	endOfTime      = 3652059 * secondsPerDay // the start of the year 10000
	maxOffset      = 14 * 60 * 60

	// A DateTime has its kind above its ticks.
	utcKind, localKind = 1 << 62, 1 << 63
)

func isMoment(t *types.Type) bool {
	return t.IsCore("System", "DateTime") || t.IsCore("System", "DateTimeOffset") || t.IsCore("System", "DateOnly")
}

func isSpanOfTime(t *types.Type) bool {
	return t.IsCore("System", "TimeSpan") || t.IsCore("System", "TimeOnly")
}

// firstField views the first field of a boxed struct.
func firstField[T any](box abi.Object) *T { return native.At[T](box + abi.FieldsOffset) }

func durationIn(p *inbound, to *types.Type) error {
	ofDay := to.Name == "TimeOnly"
	p.cost, p.leaf = oneIf(ofDay), true
	p.read = func(c *conversion) (cell, error) {
		d := time.Duration(c.Scalar(plain.Duration))
		if ofDay && (d < 0 || d >= 24*time.Hour) {
			return 0, fmt.Errorf("cannot use %v as TimeOnly", d)
		}
		box := c.t.New(to)
		*firstField[int64](box) = int64(d / tick)
		return box, nil
	}
	return nil
}

func durationOut(from *types.Type) writer {
	return func(c *conversion, box cell) error {
		ticks := *firstField[int64](box)
		if limit := int64(math.MaxInt64 / tick); ticks > limit || ticks < -limit {
			return fmt.Errorf("cannot store a %s of %d days in a time.Duration", from.Name, ticks/ticksPerSecond/secondsPerDay)
		}
		c.out.AppendScalar(plain.Duration, uint64(ticks*int64(tick)))
		return nil
	}
}

func isInRange(unix int64) bool { return unix >= -unixEpoch && unix < endOfTime-unixEpoch }

func ticksOf(t plain.Instant) uint64 {
	return uint64((t.Unix+unixEpoch)*ticksPerSecond + int64(t.Nanos)/int64(tick))
}

func instantOf(data uint64, offset int) plain.Instant {
	ticks := int64(data &^ (utcKind | localKind))
	return plain.Instant{Unix: ticks/ticksPerSecond - unixEpoch, Nanos: int(ticks % ticksPerSecond * int64(tick)), Offset: offset}
}

func (b *Binder) timeIn(p *inbound, s *plain.Shape, to *types.Type) error {
	if !isMoment(to) {
		return cannotUse(s, to)
	}
	var fill func(box abi.Object, t plain.Instant) (fits bool)
	switch to.Name {
	case "DateTimeOffset":
		utc, minutes := fieldAt[uint64](to, "_dateTime"), fieldAt[int32](to, "_offsetMinutes")
		fill = func(box abi.Object, t plain.Instant) bool {
			*utc(box), *minutes(box) = ticksOf(t), int32(t.Offset/60)
			return isInRange(t.Unix) && isInRange(t.Unix+int64(t.Offset)) && t.Offset%60 == 0 && max(t.Offset, -t.Offset) <= maxOffset
		}
	case "DateTime":
		p.cost = 1
		fill = func(box abi.Object, t plain.Instant) bool {
			*firstField[uint64](box) = ticksOf(t) | utcKind
			return isInRange(t.Unix)
		}
	default:
		p.cost = resizeFit
		fill = func(box abi.Object, t plain.Instant) bool {
			local := t.Unix + int64(t.Offset)
			*firstField[uint32](box) = uint32((local + unixEpoch) / secondsPerDay)
			return isInRange(local)
		}
	}
	p.leaf = true
	p.read = func(c *conversion) (cell, error) {
		t, box := c.Instant(), c.t.New(to)
		if !fill(box, t) {
			shown := time.Unix(t.Unix, 0).In(time.FixedZone("", t.Offset)).Format("2006-01-02 15:04:05 -07:00:00")
			return 0, fmt.Errorf("cannot use the time %s as %s", shown, csharp.Name(to))
		}
		return box, nil
	}
	return nil
}

func (b *Binder) timeOut(s *plain.Shape, from *types.Type) (writer, error) {
	if !isMoment(from) {
		return nil, cannotStore(from, s)
	}
	var read func(c *conversion, box abi.Object) plain.Instant
	switch from.Name {
	case "DateTimeOffset":
		utc, minutes := fieldAt[uint64](from, "_dateTime"), fieldAt[int32](from, "_offsetMinutes")
		read = func(_ *conversion, box abi.Object) plain.Instant { return instantOf(*utc(box), 60*int(*minutes(box))) }
	case "DateTime":
		toUniversal := b.invoker(from.Method("ToUniversalTime", 0))
		read = func(c *conversion, box abi.Object) plain.Instant {
			own := *firstField[uint64](box)
			if own&localKind == 0 {
				return instantOf(own, 0)
			}
			t := instantOf(*firstField[uint64](toUniversal.call(c, box)), 0)
			t.Offset = int(instantOf(own, 0).Unix - t.Unix)
			return t
		}
	default:
		read = func(_ *conversion, box abi.Object) plain.Instant {
			return plain.Instant{Unix: int64(*firstField[uint32](box))*secondsPerDay - unixEpoch}
		}
	}
	return func(c *conversion, box cell) error {
		c.out.AppendInstant(read(c, box))
		return nil
	}, nil
}
