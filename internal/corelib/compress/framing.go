package compress

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
	"io"
)

// Go's gzip and zlib readers hold back the last output until they have read the
// trailer, and judge a header only once they have all of it. zlib does neither,
// and programs that read streams without trailers rely on that.

var (
	errFraming    = errors.New("bad header or trailer")
	errDictionary = errors.New("the stream needs a preset dictionary")
)

const methodDeflate = 8

// decode decodes one stream or gzip member, and reads nothing after it.
func decode(f format, w io.Writer, r flate.Reader) error {
	switch f {
	case formatZlib:
		return decodeZlib(w, r)
	case formatGzip:
		return decodeGzip(w, r)
	}
	_, err := io.Copy(w, flate.NewReader(r))
	return err
}

// decodeZlib follows RFC 1950.
func decodeZlib(w io.Writer, r flate.Reader) error {
	const presetDictionary = 0x20
	s := scanner{r: r}
	header := s.next(2)
	s.require(binary.BigEndian.Uint16(header)%31 == 0 && header[0]&0xF == methodDeflate && header[0]>>4+minWindowBits <= maxWindowBits)
	if s.err != nil {
		return s.err
	}
	if header[1]&presetDictionary != 0 {
		return errDictionary
	}
	sum := adler32.New()
	_, s.err = io.Copy(io.MultiWriter(w, sum), flate.NewReader(r))
	s.expect(sum.Sum(nil))
	return s.err
}

// decodeGzip follows RFC 1952.
func decodeGzip(w io.Writer, r flate.Reader) error {
	if err := skipGzipHeader(r); err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	size, err := io.Copy(io.MultiWriter(w, sum), flate.NewReader(r))
	s := scanner{r, err}
	s.expect(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	s.expect(binary.LittleEndian.AppendUint32(nil, uint32(size)))
	return s.err
}

func skipGzipHeader(r io.Reader) error {
	const hasCRC, hasExtra, hasName, hasComment, reserved = 0x02, 0x04, 0x08, 0x10, 0xE0
	sum := crc32.NewIEEE()
	s := scanner{r: io.TeeReader(r, sum)}
	s.expect([]byte{0x1F, 0x8B})
	header := s.next(2)
	flags := header[1]
	s.require(header[0] == methodDeflate && flags&reserved == 0)
	s.next(6) // time, level and system
	if flags&hasExtra != 0 {
		s.next(int(binary.LittleEndian.Uint16(s.next(2))))
	}
	for _, text := range [...]byte{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = s.next(1)[0] != 0
		}
	}
	if flags&hasCRC != 0 {
		s.expect(binary.LittleEndian.AppendUint16(nil, uint16(sum.Sum32())))
	}
	return s.err
}

// A scanner reads fields until the first error, and gives zeros from then on.
type scanner struct {
	r   io.Reader
	err error
}

func (s *scanner) next(n int) []byte {
	field := make([]byte, n)
	if s.err == nil {
		_, s.err = io.ReadFull(s.r, field)
	}
	return field
}

func (s *scanner) expect(want []byte) { s.require(bytes.Equal(s.next(len(want)), want)) }

func (s *scanner) require(holds bool) {
	if !holds && s.err == nil {
		s.err = errFraming
	}
}
