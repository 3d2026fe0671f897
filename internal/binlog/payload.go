package binlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// maxWindow is what binlog_transaction_compression_level_zstd=22 needs. The default level needs 2 MiB.
const maxWindow = 128 << 20

// payloadReader inflates MySQL's compressed transactions, one event at a time.
type payloadReader struct {
	zstd       *zstd.Decoder
	compressed bytes.Reader
	// copied holds a payload whose page may be turned before its last event is out.
	copied []byte
	header [headerSize]byte
}

// open reads a payload's header, and gives its events' bytes and their length.
func (r *payloadReader) open(e *Event) (events io.Reader, size uint64, err error) {
	const (
		endField, methodField, sizeField = 0, 2, 3
		zstdMethod, noMethod             = 0, 255
	)
	fields, method := fields{rest: e.Body}, uint64(noMethod)
	for kind := fields.packed(); kind != endField; kind = fields.packed() {
		value := fields.part(fields.packed())
		switch kind {
		case methodField:
			method = value.packed()
		case sizeField:
			size = value.packed()
		}
	}
	if fields.short {
		return nil, 0, io.ErrUnexpectedEOF
	}
	if !e.Lasting {
		r.copied = append(r.copied[:0], fields.rest...)
		fields.rest = r.copied
	}
	r.compressed.Reset(fields.rest)
	switch {
	case method == noMethod:
		return &r.compressed, uint64(len(fields.rest)), nil
	case method != zstdMethod:
		return nil, 0, fmt.Errorf("its compression has the unknown type %d", method)
	case r.zstd != nil:
		return r.zstd, size, r.zstd.Reset(&r.compressed)
	}
	r.zstd, err = zstd.NewReader(&r.compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	return r.zstd, size, err
}

// unpack hands on the events of a compressed transaction. Each takes the place of the whole, as in Debezium.
func (s *Stream) unpack(payload Event) error {
	defer s.payloads.compressed.Reset(nil)
	events, left, err := s.payloads.open(&payload)
	for more := err == nil; more; more = err == nil && left > 0 {
		e := payload
		if err = s.readInner(events, &e, &left); err == nil {
			err = s.addInflated(e)
		}
	}
	return inflationError(&payload, err)
}

// readInner reads one event of a payload, and counts it off the bytes that are left.
func (s *Stream) readInner(events io.Reader, e *Event, left *uint64) (err error) {
	header := s.payloads.header[:]
	if _, err := io.ReadFull(events, header); err != nil {
		return err
	}
	size := uint64(binary.LittleEndian.Uint32(header[sizeAt:]))
	e.readHeader(header)
	switch {
	case size < headerSize || size > min(*left, maxEvent):
		return errors.New("an event in it has an impossible length")
	case e.OpensTransaction() || slices.Contains([]EventType{Rotate, FormatDescription, transactionPayload}, e.Type):
		return fmt.Errorf("it holds an event of type %d", e.Type)
	}
	if e.Body, e.Lasting, err = s.inflate(nil, events, int(size-headerSize)); err != nil {
		return err
	}
	if *left -= size; *left == 0 {
		return expectEnd(events, header) // before the commit event leaves
	}
	return nil
}
